"""The self-contained report."""

from collections.abc import Mapping
from pathlib import Path

from oloproof import Report, Selection, render
from oloproof_html.environment import CONTENT_POLICY, new_environment
from oloproof_html.excerpts import ROWS_SHOWN

LARGEST_BYTES = 1_000_000


def report_page(record: Report | Selection, local_ids: Mapping[str, str]) -> str:
    """Lay a result out as one page, with fewer rows to a list if long names make it too large."""
    template = new_environment().get_template("oloproof/standalone.html")
    steps = local_steps(record, local_ids)
    most = ROWS_SHOWN
    while True:
        page = template.render(
            record=record,
            is_selection=isinstance(record, Selection),
            steps=steps,
            most=most,
            content_policy=CONTENT_POLICY,
        )
        if len(page.encode()) < LARGEST_BYTES or most == 1:
            return page
        most //= 2


def steps_for(record: Report | Selection, store: Path | None = None) -> list[render.Step]:
    """Say what to do next. A record does not know its policy's file, so POLICY stands for it."""
    invocation = render.Invocation(Path("POLICY"), store)
    if isinstance(record, Selection):
        return list(render.selection_steps(record, invocation))
    return list(render.next_steps(record, invocation))


def local_steps(record: Report | Selection, local_ids: Mapping[str, str]) -> list[render.Step]:
    """The egress policy can give a run another ID, which no command would find in the store."""
    return [_on_local_runs(step, local_ids) for step in steps_for(record)]


def _on_local_runs(step: render.Step, local_ids: Mapping[str, str]) -> render.Step:
    if step.command is None:
        return step
    words = (local_ids.get(word, word) for word in step.command.split(" "))
    return step._replace(command=" ".join(words))
