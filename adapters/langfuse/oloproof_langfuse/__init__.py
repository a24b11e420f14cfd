"""Reads a Langfuse experiment's scores."""

from oloproof import ScoreSource, hookimpl


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    from oloproof_langfuse.source import SOURCE

    return [SOURCE]
