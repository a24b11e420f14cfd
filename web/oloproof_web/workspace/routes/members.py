"""A project's members and invitations."""

from fastapi import APIRouter, Response

from oloproof import InputError
from oloproof_web.workspace.access import Admin, Key, Viewer
from oloproof_web.workspace.bodies import Form
from oloproof_web.workspace.storage import invitations, projects
from oloproof_web.workspace.storage.projects import Member
from oloproof_web.workspace.visits import TheVisit, Visit, go_to

router = APIRouter(prefix="/projects/{project}")


@router.get("/members")
def members_page(visit: TheVisit, member: Viewer) -> Response:
    return _page(visit, member)


@router.post("/members")
def invite(visit: TheVisit, member: Admin, form: Form) -> Response:
    try:
        with visit.database.writing() as db:
            secret = invitations.invite(db, member, form["label"], form["role"])
    except InputError as error:
        return _page(visit, member, error)
    return _page(visit, member, link=visit.link(f"/join/{secret}"))


@router.post("/invitations/{key}/revoke")
def revoke_invitation(visit: TheVisit, member: Admin, key: Key, _form: Form) -> Response:
    with visit.database.writing() as db:
        invitations.revoke(db, member, key)
    return go_to(f"{member.path}/members")


@router.post("/members/{key}/role")
def change_role(visit: TheVisit, member: Admin, key: Key, form: Form) -> Response:
    return _set_role(visit, member, key, form["role"])


@router.post("/members/{key}/remove")
def remove(visit: TheVisit, member: Admin, key: Key, _form: Form) -> Response:
    return _set_role(visit, member, key, None)


def _set_role(visit: Visit, member: Member, account: int, role: str | None) -> Response:
    try:
        with visit.database.writing() as db:
            projects.set_role(db, member, account, role)
    except InputError as error:
        return _page(visit, member, error)
    has_left = role is None and account == member.account
    return go_to("/" if has_left else f"{member.path}/members")


def _page(
    visit: Visit, member: Member, error: InputError | None = None, link: str | None = None
) -> Response:
    with visit.database.reading() as db:
        colleagues, pending = projects.colleagues(db, member), invitations.pending(db, member)
    return visit.show("members.html", error, colleagues=colleagues, pending=pending, link=link)
