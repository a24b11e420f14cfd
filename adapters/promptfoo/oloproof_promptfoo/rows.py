"""Decides which of a row's figures were measured. promptfoo records every mishap as a 0."""

from collections.abc import Iterator

from oloproof import Score
from oloproof_promptfoo.instruments import criterion_name, flattened
from oloproof_promptfoo.results_file import Component, Label, Row

_ASSERTION_FAILED, _ERROR = 1, 2
# A scripted assertion that raises is marked by nothing but how its reason begins.
_SCRIPT_CRASHED = (
    "Custom function threw error",
    "Python code execution failed",
    "Ruby code execution failed",
    "Webhook error",
)


def components_of(row: Row) -> list[Component]:
    """Give each assertion's result. The members of a set are listed beside it."""
    components = row.grading_result.component_results if row.grading_result else None
    return [component for component in components or () if component]


def is_human(component: Component) -> bool:
    return component.assertion is not None and component.assertion.type == "human"


def scores_of(row: Row, components: list[Component], case_id: str) -> Iterator[Score]:
    """Give what was measured. The core counts the rest as missing."""
    if _crashed(row) or not (components or row.test_case.assertions):
        return
    broken = [component.assertion or Label() for component in components if _broke(component)]
    if not broken:
        yield Score(case_id, "success", row.success)
        yield Score(case_id, "score", row.score)
    sound = _untouched_metrics(row, broken) if broken else None
    for metric, value in (row.named_scores or {}).items():
        is_sound = sound is None or metric in sound
        yield Score(case_id, criterion_name(metric), value if is_sound else None)


def _crashed(row: Row) -> bool:
    # A failed assertion sets `error` too, and older files give no reason for a failure.
    return row.failure_reason == _ERROR or (
        row.failure_reason != _ASSERTION_FAILED and bool(row.error) and row.grading_result is None
    )


def _broke(component: Component) -> bool:
    if component.metadata and component.metadata.grader_error:
        return True
    return isinstance(component.reason, str) and component.reason.startswith(_SCRIPT_CRASHED)


def _untouched_metrics(row: Row, broken: list[Label]) -> set[str | None]:
    """Name the metrics that rest on no broken assertion, directly or through a set."""
    assertions = list(flattened(row.test_case.assertions))
    labels = [Label(assertion.type, assertion.metric) for assertion in assertions]
    if any(label not in labels for label in broken):
        return set()
    touched = {
        assertion.metric
        for assertion in assertions
        if any(Label(part.type, part.metric) in broken for part in flattened([assertion]))
    }
    return {assertion.metric for assertion in assertions} - touched
