"""A project's selections, and the evidence pages that show one to outsiders."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Path, Response

from oloproof import InputError
from oloproof_web.paging import PageNumber, page_of
from oloproof_web.workspace.access import Admin, Key, Viewer, found
from oloproof_web.workspace.bodies import Form
from oloproof_web.workspace.site import TheSite
from oloproof_web.workspace.storage import evidence, results
from oloproof_web.workspace.storage.projects import Member
from oloproof_web.workspace.storage.results import StoredResult
from oloproof_web.workspace.visits import TheVisit, Visit, go_to

router = APIRouter()

SelectionId = Annotated[str, Path(pattern=r"^sel_[0-9a-f]+$")]
_SELECTION = "/projects/{project}/candidates/{selection_id}"


@router.get("/projects/{project}/candidates")
def selection_list(visit: TheVisit, member: Viewer, page: PageNumber = 1) -> Response:
    with visit.database.reading() as db:
        listed = page_of(partial(results.newest, db, member, "selection"), page)
    return visit.show("candidates.html", page=listed)


@router.get(_SELECTION)
def selection_page(visit: TheVisit, member: Viewer, selection_id: SelectionId) -> Response:
    return visit.show("selection.html", result=_selection(visit, member, selection_id))


@router.get(f"{_SELECTION}/evidence")
def link_list(visit: TheVisit, member: Admin, selection_id: SelectionId) -> Response:
    return _links_page(visit, _selection(visit, member, selection_id))


@router.post(f"{_SELECTION}/evidence")
def create_link(visit: TheVisit, member: Admin, selection_id: SelectionId, form: Form) -> Response:
    selection = _selection(visit, member, selection_id)
    try:
        with visit.database.writing() as db:
            secret = evidence.create(db, member, selection, form["label"])
    except InputError as error:
        return _links_page(visit, selection, error)
    return _links_page(visit, selection, link=visit.link(f"/evidence/{secret}"))


@router.post(_SELECTION + "/evidence/{key}/revoke")
def revoke_link(
    visit: TheVisit, member: Admin, selection_id: SelectionId, key: Key, _form: Form
) -> Response:
    selection = _selection(visit, member, selection_id)
    with visit.database.writing() as db:
        evidence.revoke(db, selection, key)
    return go_to(f"{member.path}/candidates/{selection_id}/evidence")


@router.get("/evidence/{secret}")
def evidence_page(site: TheSite, secret: str) -> Response:
    with site.database.reading() as db:
        result = evidence.shown_at(db, secret)
    if result is None:
        return site.pages.show("no_evidence.html", 404)
    return site.pages.show("evidence.html", result=result)


def _selection(visit: Visit, member: Member, selection_id: str) -> StoredResult:
    with visit.database.reading() as db:
        return found(results.find(db, member, selection_id))


def _links_page(
    visit: Visit, selection: StoredResult, error: InputError | None = None, link: str | None = None
) -> Response:
    with visit.database.reading() as db:
        links = evidence.links_to(db, selection)
    return visit.show("links.html", error, result=selection, links=links, link=link)
