"""Reads promptfoo results into Oloproof."""

from oloproof import ScoreSource, hookimpl


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    from oloproof_promptfoo.source import SOURCE

    return [SOURCE]
