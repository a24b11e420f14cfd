"""Decides which of a row's figures were measured. promptfoo records every mishap as a 0."""

from oloproof_promptfoo.instruments import criterion_name, flattened, is_template
from oloproof_promptfoo.results_file import Component, Grading, Label, Row

_ASSERTION_FAILED, _ERROR = 1, 2
# A script that raises is marked by nothing but how its reason begins.
_SCRIPT_CRASHED = (
    "Custom function threw error",
    "Python code execution failed",
    "Ruby code execution failed",
    "Scoring function error",
    "Webhook error",
)


class Outcome:
    """What became of one row. It is `whole` if every assertion ran, and there was one to run."""

    __slots__ = ("bare", "rated", "scores", "whole")

    def __init__(self, row: Row) -> None:
        grading = row.grading_result or Grading()
        listed = grading.component_results
        broken: list[Label] = []
        self.rated = False
        for component in filter(None, listed or ()):  # A set's members are listed beside it.
            label = component.assertion or Label()
            self.rated |= label.type == "human"
            if _broke(component):
                broken.append(label)
        self.bare = not (listed or row.test_case.assertions)
        ran = not (self.bare or _crashed(row))
        self.whole = ran and not broken and not _says_it_raised(grading.reason)

        named = row.named_scores or {}
        self.scores: dict[str, float | bool | None] = {
            "success": row.success if self.whole else None,
            "score": row.score if self.whole else None,
        }
        if not self.whole:
            sound = _untouched_metrics(row, broken) if ran else set()
            named = {metric: value if metric in sound else None for metric, value in named.items()}
        for metric, value in named.items():
            self.scores[criterion_name(metric)] = value
        for assertion in flattened(row.test_case.assertions):
            if (name := assertion.metric) and name not in named and not is_template(name):
                self.scores[criterion_name(name)] = None


def _crashed(row: Row) -> bool:
    # A failed assertion sets `error` too, and older files give no reason for a failure.
    return row.failure_reason == _ERROR or (
        row.failure_reason != _ASSERTION_FAILED and bool(row.error) and row.grading_result is None
    )


def _broke(component: Component) -> bool:
    if component.metadata and component.metadata.grader_error:
        return True
    return _says_it_raised(component.reason)


def _says_it_raised(reason: object) -> bool:
    return isinstance(reason, str) and reason.startswith(_SCRIPT_CRASHED)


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
