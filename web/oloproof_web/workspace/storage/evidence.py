"""Links that show one selection to anyone who has them."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from oloproof_web.workspace.storage import names, results
from oloproof_web.workspace.storage.credentials import hash_of, new_secret
from oloproof_web.workspace.storage.projects import Member
from oloproof_web.workspace.storage.results import StoredResult
from oloproof_web.workspace.storage.tables import accounts, evidence, now


class Link(NamedTuple):
    key: int
    label: str
    created: datetime
    made_by: str


def create(db: Connection, by: Member, selection: StoredResult, label: str) -> str:
    secret = new_secret()
    row = {"result": selection.key, "account": by.account, "label": names.label(label)}
    db.execute(insert(evidence), row | {"secret_hash": hash_of(secret), "created": now()})
    return secret


def links_to(db: Connection, selection: StoredResult) -> list[Link]:
    query = select(*evidence.c["key", "label", "created"], accounts.c.name).join(accounts)
    rows = db.execute(query.where(evidence.c.result == selection.key).order_by(evidence.c.key))
    return [Link._make(row) for row in rows]


def shown_at(db: Connection, secret: str) -> StoredResult | None:
    key = db.scalar(select(evidence.c.result).where(evidence.c.secret_hash == hash_of(secret)))
    return None if key is None else results.load(db, key)


def revoke(db: Connection, selection: StoredResult, key: int) -> None:
    db.execute(delete(evidence).where(evidence.c.result == selection.key, evidence.c.key == key))
