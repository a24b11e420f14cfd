"""The conformance kit: one call in a plugin's tests checks it against its hook's contract.

Each check takes the name that an installed plugin offers, or the offered object itself.
"""

from oloproof.testing.contract import ConformanceError
from oloproof.testing.evaluators import check_evaluator
from oloproof.testing.methods import check_method
from oloproof.testing.sinks import check_sink
from oloproof.testing.sources import check_source

__all__ = ["ConformanceError", "check_evaluator", "check_method", "check_sink", "check_source"]
