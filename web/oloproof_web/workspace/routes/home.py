"""The list of one's projects, and the health check."""

from fastapi import APIRouter, HTTPException, Response
from sqlalchemy import select

from oloproof import InputError
from oloproof_web.workspace.access import SignedIn
from oloproof_web.workspace.bodies import Form
from oloproof_web.workspace.site import TheSite
from oloproof_web.workspace.storage import names, projects
from oloproof_web.workspace.storage.accounts import Account
from oloproof_web.workspace.visits import TheVisit, Visit, go_to

router = APIRouter()


@router.get("/health")
def health(site: TheSite) -> dict[str, str]:
    with site.database.reading() as db:
        db.execute(select(1))
    return {"status": "ok"}


@router.get("/")
def home(visit: TheVisit, account: SignedIn) -> Response:
    return _page(visit, account)


@router.post("/")
def create_project(visit: TheVisit, account: SignedIn, form: Form) -> Response:
    try:
        with visit.database.writing() as db:
            # Else any viewer could start a project, and invite strangers to the server.
            if not _owns_any(projects.memberships(db, account.key)):
                raise HTTPException(403, "Only a project's owner can start another.")
            name = names.project_name(form["name"])
            projects.create(db, name, account.key)
    except InputError as error:
        return _page(visit, account, error)
    return go_to(f"/projects/{name}")


def _page(visit: Visit, account: Account, error: InputError | None = None) -> Response:
    with visit.database.reading() as db:
        memberships = projects.memberships(db, account.key)
    return visit.show("home.html", error, memberships=memberships, may_add=_owns_any(memberships))


def _owns_any(memberships: list[projects.Member]) -> bool:
    return any(member.role == "owner" for member in memberships)
