"""Reads Inspect logs into Oloproof."""

from oloproof import ScoreSource, hookimpl


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    from oloproof_inspect.source import SOURCE

    return [SOURCE]
