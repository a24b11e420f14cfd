"""The Comparisons and Candidates pages."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from oloproof import Dossier, InputError, compare
from oloproof_html.report import steps_for
from oloproof_web.paging import PAGE_SIZE, PageNumber, page_of
from oloproof_web.workbench.bench import Bench, CurrentBench

router = APIRouter()


@router.get("/comparisons")
def list_comparisons(bench: CurrentBench, page: PageNumber = 1) -> Response:
    return _comparisons_page(bench, page)


def _comparisons_page(
    bench: Bench, page: int, chosen: Sequence[str] = (), error: InputError | None = None
) -> Response:
    return bench.pages.show(
        "comparisons.html",
        400 if error else 200,
        page=page_of(partial(bench.store.results, "report"), page),
        runs=bench.store.runs(PAGE_SIZE),
        has_policy=bench.policy is not None,
        chosen=chosen,
        error=error,
    )


@router.post("/comparisons")
def add_comparison(
    bench: CurrentBench,
    baseline: Annotated[str, Form()],
    candidate: Annotated[str, Form()],
    intervals_only: Annotated[bool, Form()] = False,
) -> Response:
    runs = (bench.store.load(baseline), bench.store.load(candidate))
    labels = bench.store.labels()
    try:
        report = compare(*runs, None if intervals_only else bench.policy, labels=labels)
    except InputError as error:
        return _comparisons_page(bench, 1, [run.id for run in runs], error)
    return RedirectResponse(f"/comparisons/{bench.store.save(Dossier(report, runs, labels))}", 303)


@router.get("/comparisons/{reference}")
def show_comparison(bench: CurrentBench, reference: str) -> Response:
    report = bench.store.report(reference)
    steps = steps_for(report, bench.named_store)
    return bench.pages.show("comparison.html", record=report, steps=steps)


@router.get("/candidates")
def list_selections(bench: CurrentBench, page: PageNumber = 1) -> Response:
    selections = page_of(partial(bench.store.results, "selection"), page)
    return bench.pages.show("selections.html", page=selections)


@router.get("/candidates/{reference}")
def show_selection(bench: CurrentBench, reference: str) -> Response:
    selection = bench.store.selection(reference)
    steps = steps_for(selection, bench.named_store)
    return bench.pages.show("selection.html", record=selection, steps=steps)
