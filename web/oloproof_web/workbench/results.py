"""The Comparisons and Candidates pages."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse

from oloproof import Dossier, compare
from oloproof_html.report import steps_for
from oloproof_web.paging import PAGE_SIZE, PageNumber, page_of
from oloproof_web.workbench.bench import CurrentBench

router = APIRouter()


@router.get("/comparisons")
def list_comparisons(bench: CurrentBench, page: PageNumber = 1) -> Response:
    return bench.pages.show(
        "comparisons.html",
        page=page_of(partial(bench.store.results, "report"), page),
        runs=bench.store.runs(PAGE_SIZE),
        has_policy=bench.policy is not None,
    )


@router.post("/comparisons")
def add_comparison(
    bench: CurrentBench, baseline: Annotated[str, Form()], candidate: Annotated[str, Form()]
) -> Response:
    runs = (bench.store.load(baseline), bench.store.load(candidate))
    labels = bench.store.labels()
    report = compare(*runs, bench.policy, labels=labels)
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
