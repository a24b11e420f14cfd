"""Tokens. Each pushes to one project, as the member who made it, and can do nothing else."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, insert, select

from oloproof_web.workspace.storage import names, projects
from oloproof_web.workspace.storage.credentials import hash_of, new_secret
from oloproof_web.workspace.storage.projects import Member
from oloproof_web.workspace.storage.tables import accounts, now, tokens


class Token(NamedTuple):
    key: int
    label: str
    created: datetime
    made_by: str


def create(db: Connection, by: Member, label: str) -> str:
    secret = f"olp_{new_secret()}"
    row = {"project": by.project, "account": by.account, "label": names.label(label)}
    db.execute(insert(tokens), row | {"secret_hash": hash_of(secret), "created": now()})
    return secret


def holder(db: Connection, project_name: str, secret: str) -> Member | None:
    """Return the member whose token this is, if it is for this project."""
    query = select(tokens).where(tokens.c.secret_hash == hash_of(secret))
    token = db.execute(query).first()
    member = projects.membership(db, project_name, token.account) if token else None
    return member if token and member and member.project == token.project else None


def managed_by(db: Connection, member: Member) -> list[Token]:
    query = (
        select(*tokens.c["key", "label", "created"], accounts.c.name)
        .join(accounts, accounts.c.key == tokens.c.account)
        .where(_is_managed(member))
        .order_by(tokens.c.key)
    )
    return [Token._make(row) for row in db.execute(query)]


def revoke(db: Connection, by: Member, key: int) -> None:
    db.execute(delete(tokens).where(_is_managed(by), tokens.c.key == key))


def _is_managed(member: Member) -> ColumnElement[bool]:
    """Owners and admins manage all of a project's tokens, and members their own."""
    in_project = tokens.c.project == member.project
    if member.is_at_least("admin"):
        return in_project
    return in_project & (tokens.c.account == member.account)
