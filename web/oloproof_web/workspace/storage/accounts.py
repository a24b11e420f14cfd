"""Accounts, their sessions, and links that reset a lost password."""

from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, Table, delete, insert, select, update
from sqlalchemy.exc import IntegrityError

from oloproof import InputError, quoted
from oloproof_web.workspace.storage.credentials import hash_of, new_secret
from oloproof_web.workspace.storage.tables import accounts, now, resets, sessions

SESSION_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(hours=24)


class Account(NamedTuple):
    key: int
    name: str
    password_hash: str


def exists_any(db: Connection) -> bool:
    return db.scalar(select(accounts.c.key).limit(1)) is not None


def create(db: Connection, name: str, password_hash: str) -> Account:
    new = insert(accounts).values(name=name, password_hash=password_hash).returning(accounts)
    try:
        return Account._make(db.execute(new).one())
    except IntegrityError:
        raise InputError(f"{quoted(name)} is taken. Sign in, or choose another name.") from None


def named(db: Connection, name: str) -> Account | None:
    row = db.execute(select(accounts).where(accounts.c.name == name)).first()
    return Account._make(row) if row else None


def set_password(db: Connection, account: Account, password_hash: str) -> None:
    """Change a password, which ends every session and reset link of the account."""
    changed = update(accounts).where(accounts.c.key == account.key)
    db.execute(changed.values(password_hash=password_hash))
    for table in (sessions, resets):
        db.execute(delete(table).where(table.c.account == account.key))


def start_session(db: Connection, account: Account) -> str:
    return _issue(db, sessions, account, SESSION_LIFE)


def of_session(db: Connection, secret: str) -> Account | None:
    return _holder(db, sessions, secret)


def end_session(db: Connection, secret: str) -> None:
    db.execute(delete(sessions).where(sessions.c.secret_hash == hash_of(secret)))


def start_reset(db: Connection, account: Account) -> str:
    db.execute(delete(resets).where(resets.c.account == account.key))
    return _issue(db, resets, account, RESET_LIFE)


def of_reset(db: Connection, secret: str) -> Account | None:
    return _holder(db, resets, secret)


def _issue(db: Connection, table: Table, account: Account, life: timedelta) -> str:
    secret = new_secret()
    db.execute(delete(table).where(table.c.expires <= now()))
    row = {"secret_hash": hash_of(secret), "account": account.key, "expires": now() + life}
    db.execute(insert(table), row)
    return secret


def _holder(db: Connection, table: Table, secret: str) -> Account | None:
    is_live = (table.c.secret_hash == hash_of(secret)) & (table.c.expires > now())
    row = db.execute(select(accounts).join(table).where(is_live)).first()
    return Account._make(row) if row else None
