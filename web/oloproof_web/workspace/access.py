"""Who may use a route. Each route names one of the annotations at the end of this file."""

from collections.abc import Callable
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Depends, HTTPException, Path, Request

from oloproof_web.workspace.site import TheSite
from oloproof_web.workspace.storage import projects, tokens
from oloproof_web.workspace.storage.accounts import Account
from oloproof_web.workspace.storage.names import PROJECT_PATTERN
from oloproof_web.workspace.storage.projects import Member, Role
from oloproof_web.workspace.visits import TheVisit

ProjectName = Annotated[str, Path(pattern=PROJECT_PATTERN)]
Key = Annotated[int, Path(ge=1, lt=2**31)]

NOT_FOUND = "There is no such page, or it belongs to a project that you are not in."


def found[Thing](thing: Thing | None, message: str = NOT_FOUND) -> Thing:
    if thing is None:
        raise HTTPException(404, message)
    return thing


async def _signed_in(visit: TheVisit) -> Account:
    if visit.account is None:
        is_page = visit.request.method == "GET"
        back = urlencode({"next": visit.request.url.path if is_page else "/"})
        raise HTTPException(303, "Sign in first.", {"Location": f"/sign-in?{back}"})
    return visit.account


SignedIn = Annotated[Account, Depends(_signed_in)]


def _at_least(role: Role) -> Callable[..., Member]:
    def member(visit: TheVisit, account: SignedIn, project: ProjectName) -> Member:
        with visit.database.reading() as db:
            # Outsiders cannot tell a project that they are not in from one that is not there.
            visit.member = found(projects.membership(db, project, account.key))
        return _require(visit.member, role)

    return member


def _pusher(request: Request, site: TheSite, project: ProjectName) -> Member:
    secret = request.headers.get("authorization", "").removeprefix("Bearer ")
    with site.database.reading() as db:
        member = tokens.holder(db, project, secret)
    if member is None:
        message = "The token is unknown, revoked, or for another project. Make one under Tokens."
        raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
    return _require(member, "member")


def _require(member: Member, role: Role) -> Member:
    if not member.is_at_least(role):
        raise HTTPException(403, f"This needs the role {role}, and yours is {member.role}.")
    return member


Viewer = Annotated[Member, Depends(_at_least("viewer"))]
Contributor = Annotated[Member, Depends(_at_least("member"))]
Admin = Annotated[Member, Depends(_at_least("admin"))]
Pusher = Annotated[Member, Depends(_pusher)]
