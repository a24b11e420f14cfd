"""The evaluators that need no model."""

from oloproof import Evaluator, hookimpl


@hookimpl
def oloproof_evaluators() -> list[Evaluator]:
    from oloproof_basic.function import PYTHON
    from oloproof_basic.matching import CONTAINS, EXACT_MATCH, REGEX
    from oloproof_basic.quantities import LATENCY, MEASURE
    from oloproof_basic.schema import JSON_SCHEMA

    return [EXACT_MATCH, CONTAINS, REGEX, JSON_SCHEMA, MEASURE, LATENCY, PYTHON]
