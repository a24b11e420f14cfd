"""Links that let one person in, once."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from oloproof import InputError
from oloproof_web.workspace.storage import accounts, names
from oloproof_web.workspace.storage.credentials import hash_of, new_secret
from oloproof_web.workspace.storage.projects import Member, Role, require_managed
from oloproof_web.workspace.storage.tables import invitations, now, projects

LIFE = timedelta(days=7)


class Invitation(NamedTuple):
    """An open invitation. The first owner's has no project: they name one as they accept."""

    key: int
    label: str
    role: Role
    expires: datetime
    project: int | None
    project_name: str | None


def invite(db: Connection, by: Member, label: str, role: str) -> str:
    return _issue(db, names.label(label), require_managed(by, role), by.project, by.account)


def invite_first_owner(db: Connection) -> str | None:
    """Replace the first owner's link, unless the workspace has an account already."""
    if accounts.exists_any(db):
        return None
    db.execute(delete(invitations))
    return _issue(db, "the first owner", "owner", None, None)


def find(db: Connection, secret: str) -> Invitation | None:
    found = _open(db, invitations.c.secret_hash == hash_of(secret))
    return found[0] if found else None


def pending(db: Connection, member: Member) -> list[Invitation]:
    return _open(db, invitations.c.project == member.project)


def use_up(db: Connection, invitation: Invitation) -> None:
    if not db.execute(delete(invitations).where(invitations.c.key == invitation.key)).rowcount:
        raise InputError("This link has just been used or revoked. Ask for another.")


def revoke(db: Connection, by: Member, key: int) -> None:
    is_theirs = (invitations.c.project == by.project) & invitations.c.role.in_(by.roles_managed)
    db.execute(delete(invitations).where(is_theirs, invitations.c.key == key))


def _issue(db: Connection, label: str, role: Role, project: int | None, by: int | None) -> str:
    secret = new_secret()
    row = {"label": label, "role": role, "project": project, "account": by}
    db.execute(insert(invitations), row | {"secret_hash": hash_of(secret), "expires": now() + LIFE})
    return secret


def _open(db: Connection, condition: ColumnElement[bool]) -> list[Invitation]:
    query = (
        select(*invitations.c["key", "label", "role", "expires", "project"], projects.c.name)
        .outerjoin(projects, projects.c.key == invitations.c.project)
        .where(condition, invitations.c.expires > now())
        .order_by(invitations.c.key)
    )
    return [Invitation._make(row) for row in db.execute(query)]
