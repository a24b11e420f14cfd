"""A project's tokens."""

from fastapi import APIRouter, Response

from oloproof import InputError
from oloproof_web.workspace.access import Contributor, Key
from oloproof_web.workspace.bodies import Form
from oloproof_web.workspace.storage import tokens
from oloproof_web.workspace.storage.projects import Member
from oloproof_web.workspace.visits import TheVisit, Visit, go_to

router = APIRouter(prefix="/projects/{project}/tokens")


@router.get("")
def tokens_page(visit: TheVisit, member: Contributor) -> Response:
    return _page(visit, member)


@router.post("")
def create(visit: TheVisit, member: Contributor, form: Form) -> Response:
    try:
        with visit.database.writing() as db:
            secret = tokens.create(db, member, form["label"])
    except InputError as error:
        return _page(visit, member, error)
    return _page(visit, member, secret=secret)


@router.post("/{key}/revoke")
def revoke(visit: TheVisit, member: Contributor, key: Key, _form: Form) -> Response:
    with visit.database.writing() as db:
        tokens.revoke(db, member, key)
    return go_to(f"{member.path}/tokens")


def _page(
    visit: Visit, member: Member, error: InputError | None = None, secret: str | None = None
) -> Response:
    with visit.database.reading() as db:
        managed = tokens.managed_by(db, member)
    return visit.show("tokens.html", error, tokens=managed, secret=secret)
