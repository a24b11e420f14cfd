"""Reads lm-evaluation-harness samples into Oloproof."""

from oloproof import ScoreSource, hookimpl


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    from oloproof_lm_eval.source import SOURCE

    return [SOURCE]
