"""Lays results out as Markdown, for a CI summary or a notebook."""

import re
from collections.abc import Iterable, Iterator

from oloproof.errors import printable
from oloproof.policy.records import Decision, ReportRecord
from oloproof.render import reports, rules, selections
from oloproof.render.figures import estimate_text
from oloproof.render.steps import Invocation, Step
from oloproof.selection.records import SelectionRecord

# Marks that open markup, a mention or a link. An underscore within a word opens nothing.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~&#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)\."
)


def markdown_of(
    record: ReportRecord | SelectionRecord,
    invocation: Invocation | None = None,
    notes: Iterable[str] = (),
) -> str:
    """Write a result as GitHub-flavoured Markdown, with next commands if it came from one."""
    if isinstance(record, SelectionRecord):
        blocks = list(_selection(record))
        steps = invocation and selections.selection_steps(record, invocation)
    else:
        blocks = list(_report(record))
        steps = invocation and reports.next_steps(record, invocation)
    blocks += [*map(_text, notes), *_steps(steps or ())]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _report(report: ReportRecord) -> Iterator[str]:
    yield "## Is it real?"
    yield f"**{_text(reports.headline(report))}**"
    yield "\n".join(map(_rule, report.decisions))
    yield from (f"> {_text(caveat)}" for caveat in reports.caveats(report))
    rows = ((m.metric, estimate_text(m), rules.counts_text(m)) for m in report.metrics)
    yield _table(("Metric", "Change" if len(report.runs) == 2 else "Mean", "Cases"), rows)
    gate = [reports.gate_line(report.gate)] if report.gate else []
    yield "  \n".join(map(_text, [*reports.run_lines(report.runs), *gate]))


def _selection(selection: SelectionRecord) -> Iterator[str]:
    yield "## Which candidate ships?"
    answer, *rest = selection.sentences
    yield f"**{_text(answer)}**"
    yield " ".join(map(_text, [*rest, selections.objective_sentence(selection)]))
    rows = (
        (c.name, selections.candidate_status(c), estimate_text(c.objective), c.run)
        for c in selection.candidates
    )
    yield _table(("Candidate", "Standing", selection.objective.metric, "Run"), rows)
    for candidate in selection.candidates:
        yield f"### {_text(candidate.name)}"
        yield "\n".join(map(_rule, candidate.decisions))


def _rule(decision: Decision) -> str:
    why = " ".join(filter(None, [rules.explanation(decision), rules.plan_line(decision)]))
    return (
        f"- {rules.MARKS[decision.state]} {_text(decision.rule)} ({_text(rules.claim(decision))}): "
        f"**{rules.ANSWERS[decision.state]}**. {_text(why)} `{decision.reason}`"
    )


def _steps(steps: Iterable[Step]) -> Iterator[str]:
    for step in steps:
        yield _text(step.sentence)
        if step.command:
            yield f"    {step.command}"


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    lines = [" | ".join(map(_text, row)) for row in (headings, *rows)]
    lines.insert(1, " | ".join(["---"] * len(headings)))
    return "\n".join(f"| {line} |" for line in lines)


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
