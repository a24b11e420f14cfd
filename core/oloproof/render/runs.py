"""The sentences about a run on its own."""

from collections.abc import Iterator

import numpy as np

from oloproof.errors import printable
from oloproof.scores.instrument import Instrument
from oloproof.scores.run import Run


def instrument_text(instrument: Instrument) -> str:
    """Describe an evaluator, such as `0..1, judged by gpt-4o (2024-05-13)`."""
    text = "pass/fail" if instrument.kind == "pass_fail" else "not scored"
    if instrument.kind == "score" and instrument.scale:
        text = "{:.15g}..{:.15g}".format(*instrument.scale)
    if instrument.judge:
        text += f", judged by {instrument.judge}"
    if instrument.judge_version:
        text += f" ({instrument.judge_version})"
    return printable(text)


def criterion_lines(run: Run) -> Iterator[str]:
    """Describe each criterion, and count its scores."""
    for name, column in run.columns.items():
        scored = np.count_nonzero(~np.isnan(column.values))
        yield (
            f"  {printable(name)}: {instrument_text(run.instruments[name])} · {scored:,} scored · "
            f"{len(run.cases) - scored:,} missing"
        )
