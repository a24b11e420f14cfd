"""A project's runs and comparisons."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Response

from oloproof_web.paging import PageNumber, page_of
from oloproof_web.workspace.access import Viewer, found
from oloproof_web.workspace.storage import results, runs
from oloproof_web.workspace.visits import TheVisit, go_to

router = APIRouter(prefix="/projects/{project}")

RunId = Annotated[str, Path(pattern=r"^run_[0-9a-f]+$")]
ReportId = Annotated[str, Path(pattern=r"^rep_[0-9a-f]+$")]


@router.get("")
def project_page(member: Viewer) -> Response:
    return go_to(f"{member.path}/candidates")


@router.get("/runs")
def run_list(visit: TheVisit, member: Viewer, page: PageNumber = 1) -> Response:
    with visit.database.reading() as db:
        return visit.show("runs.html", page=page_of(partial(runs.newest, db, member), page))


@router.get("/runs/{run_id}")
def run_page(visit: TheVisit, member: Viewer, run_id: RunId) -> Response:
    with visit.database.reading() as db:
        return visit.show("run.html", run=found(runs.find(db, member, run_id)))


@router.get("/comparisons")
def comparison_list(visit: TheVisit, member: Viewer, page: PageNumber = 1) -> Response:
    with visit.database.reading() as db:
        listed = page_of(partial(results.newest, db, member, "report"), page)
    return visit.show("comparisons.html", page=listed)


@router.get("/comparisons/{report_id}")
def comparison_page(visit: TheVisit, member: Viewer, report_id: ReportId) -> Response:
    with visit.database.reading() as db:
        return visit.show("comparison.html", result=found(results.find(db, member, report_id)))
