"""Lays results out as lines of text. A terminal also gets colour and a picture of each interval."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import fill

from oloproof.errors import printable
from oloproof.render.figures import estimate_text
lazy from oloproof.policy.forecast import PlanRecord
lazy from oloproof.policy.records import Decision, ReportRecord
lazy from oloproof.render import reports, rules, selections
lazy from oloproof.render.plots import plot_of
lazy from oloproof.render.steps import Invocation, Step
lazy from oloproof.selection.records import SelectionRecord

_GREEN, _RED, _YELLOW, _BOLD = "32", "31", "33", "1"
_COLOURS = {
    "PASS": _GREEN,
    "ALLOW": _GREEN,
    "FAIL": _RED,
    "BLOCK": _RED,
    "INSUFFICIENT_EVIDENCE": _YELLOW,
    "WARN": _YELLOW,
}
_PICTURE_WIDTH = 33


@dataclass(frozen=True)
class Terminal:
    """How to lay text out: with `pictures` and `colour` only where a person is watching."""

    pictures: bool = False
    colour: bool = False
    invocation: Invocation = field(default_factory=Invocation)
    width: int | None = None

    def report(self, report: ReportRecord, *, changed: bool = False) -> str:
        lines = [*reports.run_lines(report.runs), *map(rules.metric_line, report.metrics)]
        if changed:
            lines += self._changes(report)
        if report.decisions:
            lines.append(self._styled("Decisions", _BOLD))
            lines += (line for d in report.decisions for line in self._decision(d))
        if report.gate:
            style = f"{_BOLD};{_COLOURS[report.gate.verdict]}"
            lines.append(self._styled(reports.gate_line(report.gate), style))
        reasons = (line for decision in report.decisions for line in _reasons(decision))
        lines += self._prose("", reports.headline(report), *reasons, *reports.caveats(report))
        steps = reports.next_steps(report, self.invocation)
        if changed:
            steps = (step for step in steps if "--changed" not in (step.command or ""))
        return "\n".join([*lines, *self.steps(steps)])

    def selection(self, selection: SelectionRecord) -> str:
        lines = [selections.objective_sentence(selection)]
        for candidate in selection.candidates:
            name = self._styled(printable(candidate.name), _BOLD)
            lines += ["", f"{name} · {candidate.run} · {selections.candidate_status(candidate)}"]
            lines.append(f"  {rules.metric_line(candidate.objective)}")
            for decision in candidate.decisions:
                lines += self._decision(decision)
                lines += self._prose(*(f"    {line}" for line in _reason(decision)))
        style = f"{_BOLD};{_YELLOW if selection.exit_code else _GREEN}"
        outcome = f"Selection: {selection.outcome} (exit {selection.exit_code})"
        lines += ["", self._styled(outcome, style), *self._prose(*selection.sentences)]
        steps = selections.selection_steps(selection, self.invocation)
        return "\n".join([*lines, *self.steps(steps)])

    def plan(self, plan: PlanRecord) -> str:
        lines = reports.run_lines(plan.runs)
        for need in plan.needs:
            decision = need.decision
            lines += [
                f"{printable(decision.rule)}: {rules.rule_sentence(decision)}",
                f"  {rules.forecast(decision, need.supposed, need.cases_needed)}",
            ]
        lines += (f"{printable(rule)}: needs a baseline to plan from." for rule in plan.not_checked)
        return "\n".join(self._prose(*lines))

    def steps(self, steps: Iterable[Step]) -> Iterator[str]:
        for index, step in enumerate(steps):
            if index == 0:
                yield ""
            yield from self._prose(step.sentence)
            if step.command:
                yield f"  {self._styled(step.command, _BOLD)}"

    def _decision(self, decision: Decision) -> Iterator[str]:
        state = self._styled(decision.state, _COLOURS[decision.state])
        names = f"{printable(decision.rule)}  {printable(decision.metric)}"
        yield f"  {names}  {decision.form}  {state}  {decision.reason}"
        if self.pictures and decision.max_failures is None and (picture := _picture(decision)):
            picture = self._styled(picture, _COLOURS[decision.state])
            yield f"    {picture}  {estimate_text(decision)}"

    def _changes(self, report: ReportRecord) -> list[str]:
        metrics = {metric.metric: metric for metric in report.metrics}
        rows = [
            (c.metric, c.case_id, reports.change_text(c, metrics[c.metric])) for c in report.changes
        ]
        heading = self._styled("Cases that moved most", _BOLD)
        return [heading, *(f"  {line}" for line in aligned(rows) or ["none"])]

    def _prose(self, *sentences: str) -> Iterator[str]:
        """Break at spaces, where a terminal would break a figure in two."""
        for sentence in sentences:
            indent = " " * (len(sentence) - len(sentence.lstrip()) + 2)
            yield (
                sentence
                if self.width is None
                else fill(sentence, self.width, subsequent_indent=indent, break_on_hyphens=False)
            )

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour else text


def aligned(rows: Iterable[Sequence[object]]) -> list[str]:
    """Lay rows out in columns."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [min(48, max(map(len, column))) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in cells]


def _reason(decision: Decision) -> list[str]:
    return [rules.rule_sentence(decision), *filter(None, [rules.plan_line(decision)])]


def _reasons(decision: Decision) -> Iterator[str]:
    sentence, *plan = _reason(decision)
    yield f"  {printable(decision.rule)}: {sentence}"
    yield from (f"    {line}" for line in plan)


def _picture(decision: Decision) -> str | None:
    """Draw `···[━━┃━●━━━]···`: the interval, its estimate, and the bar to clear."""
    plot = plot_of(decision)
    if plot is None:
        return None
    cells = ["·"] * _PICTURE_WIDTH

    def column(position: float) -> int:
        return round(position * (_PICTURE_WIDTH - 1))

    for index in range(column(plot.lower), column(plot.upper)):
        cells[index] = "━"
    marks = (plot.estimate, plot.lower, plot.upper, plot.floor, plot.ceiling)
    for position, mark in zip(marks, "●[]┃┃", strict=True):
        if position is not None:
            cells[column(position)] = mark
    return "".join(cells)
