"""Reads a Braintrust experiment's scores."""

from oloproof import ScoreSource, hookimpl


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    from oloproof_braintrust.source import SOURCE

    return [SOURCE]
