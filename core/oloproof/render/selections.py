"""The sentences about a selection. None of them names a case."""

from collections.abc import Iterator

from oloproof.errors import printable
from oloproof.render.figures import estimate_text, level_text, listed
from oloproof.render.judges import judge_steps
from oloproof.render.reports import policy_caveats, retried_sentence, validation_steps
from oloproof.render.rules import ANSWERS
from oloproof.render.steps import Invocation, Step
from oloproof.selection.records import Candidate, SelectionRecord


def selection_sentences(selection: SelectionRecord) -> tuple[str, ...]:
    """Give the answer first, and then all that qualifies it."""
    candidates = selection.candidates
    sentences = [*_answer(selection)]
    if len(candidates) > 1:
        sentences.append(
            f"Each of the {len(candidates):,} candidates was decided at "
            f"{level_text(selection.level)} confidence, so that none is picked for its luck."
        )
    sentences += [retried_sentence(printable(c.name), c.retried) for c in candidates if c.retried]
    decisions = (decision for candidate in candidates for decision in candidate.decisions)
    return (*sentences, *policy_caveats(decisions, selection.evaluators))


def _answer(selection: SelectionRecord) -> Iterator[str]:
    metric = printable(selection.objective.metric)
    if selection.reason:
        yield f"No candidate qualifies: the evaluator of the objective, {metric}, is not validated."
        return
    if selection.selected is None:
        yield "No candidate qualifies: none has established every rule."
        return
    selected = printable(selection.selected)
    if selection.runner_up is None:
        yield f"{selected} is selected: no other qualified, so there is no lead to test."
        return
    runner_up, lead = printable(selection.runner_up), selection.candidates[1].lead
    assert lead is not None
    rivals = listed(map(printable, selection.in_contention), len(selection.in_contention))
    if selection.outcome == "selected_lead_established":
        doubt = f", though it is not shown to beat {rivals}" if rivals else ""
        yield f"{selected} is selected, and its lead over {runner_up} is established{doubt}."
    else:
        yield (
            f"{selected} is selected, but its lead is not established: "
            f"{rivals} would be as defensible a choice."
        )
    yield f"On {metric}, {selected} minus {runner_up} is {estimate_text(lead)}."


def candidate_status(candidate: Candidate) -> str:
    """Say where a candidate stands, or what it lacks."""
    if candidate.rank is not None:
        return "selected" if candidate.rank == 1 else f"qualified, rank {candidate.rank}"
    lacks = [
        f"{printable(d.rule)} {ANSWERS[d.state]}" for d in candidate.decisions if d.state != "PASS"
    ]
    return f"not qualified: {listed(lacks)}" if lacks else "not qualified"


def objective_sentence(selection: SelectionRecord) -> str:
    best = "lowest" if selection.objective.direction == "minimize" else "highest"
    rules = "the rule" if len(selection.policy.rules) == 1 else "every rule"
    return (
        f"The {best} {printable(selection.objective.metric)} wins, among those that prove {rules}."
    )


def selection_steps(selection: SelectionRecord, invocation: Invocation) -> Iterator[Step]:
    """Say how to get past an evaluator that is not validated."""
    first = selection.candidates[0]
    decisions = [decision for c in selection.candidates for decision in c.decisions]
    yield from validation_steps(decisions, selection.evaluators, first.run, invocation)
    metric = selection.objective.metric
    if selection.reason and all(decision.metric != metric for decision in first.decisions):
        standing = next(s for s in selection.evaluators if s.criterion == metric)
        yield from judge_steps(standing, first.run, invocation)
