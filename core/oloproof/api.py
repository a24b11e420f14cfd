"""The questions that Oloproof answers. The CLI, the pipeline and the servers all ask them here."""

from collections.abc import Mapping
from typing import Any

from oloproof.documents import Lines, validated
from oloproof.errors import InputError
from oloproof.files import File
from oloproof.judges.labels import Labels
from oloproof.policy.forecast import PlanRecord
from oloproof.policy.gate import plan_for, report_on
from oloproof.policy.model import Policy, read_policy
from oloproof.policy.records import ReportRecord
from oloproof.render.markdown import markdown_of
from oloproof.render.selections import selection_sentences
from oloproof.render.terminal import Terminal
from oloproof.scores.read import read_scores
from oloproof.selection.choose import choose
from oloproof.selection.records import Objective, SelectionRecord

AnyPolicy = Policy | File | dict[str, Any]
AnyLabels = Labels | File | None


class Report(ReportRecord):
    """The answer for one run or two. It prints as the CLI does, and renders in a notebook."""

    def __str__(self) -> str:
        return Terminal().report(self)

    def __bool__(self) -> bool:
        """Be true only for exit code 0, so that `assert` cannot pass a blocked release."""
        return self.exit_code == 0

    def _repr_markdown_(self) -> str:
        return markdown_of(self)


class Selection(SelectionRecord):
    """Which candidate ships. It prints as the CLI does, and renders in a notebook."""

    def __str__(self) -> str:
        return Terminal().selection(self)

    def __bool__(self) -> bool:
        """Be true only for exit code 0, so that `assert` cannot pass a blocked release."""
        return self.exit_code == 0

    def _repr_markdown_(self) -> str:
        return markdown_of(self)


class Plan(PlanRecord):
    """How many cases each rule needs. It prints as the CLI does."""

    def __str__(self) -> str:
        return Terminal().plan(self)


def check(
    run: Any,
    policy: AnyPolicy | None = None,
    *,
    labels: AnyLabels = None,
    base_policy: AnyPolicy | None = None,
) -> Report:
    """Bound each metric of one run, and decide the policy's run rules.

    A run is anything that `read_scores` takes. A policy is a path or a dictionary, and `labels`
    the path of a labels file. With `base_policy`, the report names each bar lowered since.
    """
    return _report([run], policy, labels, base_policy)


def compare(
    baseline: Any,
    candidate: Any,
    policy: AnyPolicy | None = None,
    *,
    labels: AnyLabels = None,
    base_policy: AnyPolicy | None = None,
) -> Report:
    """Bound candidate minus baseline, case by case, and decide every rule. See `check`."""
    return _report([baseline, candidate], policy, labels, base_policy)


def select(
    candidates: Mapping[str, Any],
    objective: Objective | Mapping[str, str],
    policy: AnyPolicy,
    *,
    labels: AnyLabels = None,
) -> Selection:
    """Choose the best of the named runs that has proved every rule.

    `objective` is such as `{"metric": "cost", "direction": "minimize"}`.
    """
    if not isinstance(candidates, Mapping):
        raise InputError('Give the candidates by name, such as {"small": "small.csv"}.')
    if not isinstance(objective, Objective | Mapping):
        raise InputError('Give the objective as {"metric": "cost", "direction": "minimize"}.')
    goal = validated(Objective, objective, Lines("the objective"))
    runs = {str(name): read_scores(run) for name, run in candidates.items()}
    record = choose(runs, goal, read_policy(policy), _labels(labels))
    record = record.model_copy(update={"sentences": selection_sentences(record)})
    return Selection.model_construct(**dict(record))


def plan(
    candidate: Any,
    policy: AnyPolicy,
    *,
    baseline: Any = None,
    effect: float | None = None,
    labels: AnyLabels = None,
) -> Plan:
    """Say how many cases would give each rule an 80% chance of passing.

    The true value is taken to be the observed one, unless `effect` gives a comparison's true
    gain or, with no baseline, the true lead over each threshold.
    """
    runs = [read_scores(run) for run in (baseline, candidate) if run is not None]
    return Plan.model_construct(
        **dict(plan_for(runs, read_policy(policy), _labels(labels), effect))
    )


def _report(
    runs: list[Any], policy: AnyPolicy | None, labels: AnyLabels, base_policy: AnyPolicy | None
) -> Report:
    rules, base = (None if given is None else read_policy(given) for given in (policy, base_policy))
    record = report_on([read_scores(run) for run in runs], rules, _labels(labels), base)
    return Report.model_construct(**dict(record))


def _labels(labels: AnyLabels) -> Labels:
    if labels is None:
        return Labels()
    return labels if isinstance(labels, Labels) else Labels.read(labels)
