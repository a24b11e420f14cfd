"""Reads DeepEval test runs into Oloproof."""

from oloproof import ScoreSource, hookimpl


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    from oloproof_deepeval.source import SOURCE

    return [SOURCE]
