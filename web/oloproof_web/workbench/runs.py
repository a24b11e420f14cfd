"""The Runs pages."""

from functools import partial

from fastapi import APIRouter, Response

from oloproof import RunEntry, check
from oloproof_web.paging import PageNumber, page_of
from oloproof_web.workbench.bench import CurrentBench

router = APIRouter(prefix="/runs")

# A run's page waits for its intervals only if that is quick. Otherwise it links to them.
_QUICK_SCORES = 250_000
_QUICK_CRITERIA = 10
_RECORDS_SHOWN = 10


@router.get("")
def list_runs(bench: CurrentBench, page: PageNumber = 1) -> Response:
    return bench.pages.show("runs.html", page=page_of(bench.store.runs, page))


@router.get("/{reference}")
def show_run(
    bench: CurrentBench, reference: str, intervals: bool = False, page: PageNumber = 1
) -> Response:
    store = bench.store
    entry = store.entry(reference)
    look = entry.execution.look if entry.execution else None
    stopped_early = bool(look and look.cases_left)
    is_checked = not stopped_early and (intervals or _is_quick(entry))
    return bench.pages.show(
        "run.html",
        entry=entry,
        checked=check(store.load(entry.id), labels=store.labels()) if is_checked else None,
        stopped_early=stopped_early,
        reports=page_of(partial(store.results, "report", run=entry.id), page),
        selections=store.results("selection", _RECORDS_SHOWN, run=entry.id),
        history=store.history(entry.id, _RECORDS_SHOWN),
    )


def _is_quick(entry: RunEntry) -> bool:
    criteria = len(entry.instruments)
    return criteria <= _QUICK_CRITERIA and criteria * entry.cases <= _QUICK_SCORES
