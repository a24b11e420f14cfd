"""The tables. A change here needs a migration, and a test fails until it has one."""

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import (
    BigInteger,
    Column,
    Dialect,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    UniqueConstraint,
)


class Moment(TypeDecorator[datetime]):
    """A time in UTC, kept as seconds, since SQLite has no time zones."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else int(value.timestamp())

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _required(name: str, *about: Any, **options: Any) -> Column[Any]:
    return Column(name, *about, nullable=False, **options)


def _key() -> Column[int]:
    return Column("key", Integer, primary_key=True)


def _secret() -> Column[str]:
    return _required("secret_hash", Text, unique=True)


def _while_a_member() -> ForeignKeyConstraint:
    columns = ["project", "account"]
    return ForeignKeyConstraint(columns, [f"members.{c}" for c in columns], ondelete="CASCADE")


metadata = MetaData()

accounts = Table(
    "accounts",
    metadata,
    _key(),
    _required("name", Text, unique=True),
    _required("password_hash", Text),
)
sessions = Table(
    "sessions",
    metadata,
    _key(),
    _secret(),
    _required("account", ForeignKey("accounts.key")),
    _required("expires", Moment),
)
resets = Table(
    "resets",
    metadata,
    _key(),
    _secret(),
    _required("account", ForeignKey("accounts.key")),
    _required("expires", Moment),
)
projects = Table("projects", metadata, _key(), _required("name", Text, unique=True))
members = Table(
    "members",
    metadata,
    Column("project", ForeignKey("projects.key"), primary_key=True),
    Column("account", ForeignKey("accounts.key"), primary_key=True),
    _required("role", Text),
)
# `account` made the invitation. The first owner's has neither that nor a project.
invitations = Table(
    "invitations",
    metadata,
    _key(),
    _secret(),
    Column("project", Integer),
    Column("account", Integer),
    _required("label", Text),
    _required("role", Text),
    _required("expires", Moment),
    _while_a_member(),
    sqlite_autoincrement=True,  # A stale Revoke button must not hit a newer row.
)
tokens = Table(
    "tokens",
    metadata,
    _key(),
    _secret(),
    _required("project", Integer),
    _required("account", Integer),
    _required("label", Text),
    _required("created", Moment),
    _while_a_member(),
    sqlite_autoincrement=True,
)
# `entry` is a RunEntry and `checked` a Report, as JSON, so that no page need read the scores.
runs = Table(
    "runs",
    metadata,
    _key(),
    _required("project", ForeignKey("projects.key")),
    _required("id", Text),
    _required("local_id", Text),
    _required("account", ForeignKey("accounts.key")),
    _required("entry", Text),
    Column("checked", Text),
    UniqueConstraint("project", "id"),
    Index("runs_by_age", "project", "key"),
)
scores = Table(
    "scores",
    metadata,
    Column("run", ForeignKey("runs.key"), primary_key=True),
    _required("parquet", LargeBinary),
)
# `entry` is a ResultEntry, and `manifest` the record with all that makes it again, as JSON.
results = Table(
    "results",
    metadata,
    _key(),
    _required("project", ForeignKey("projects.key")),
    _required("id", Text),
    _required("kind", Text),
    Column("policy", Text),
    _required("account", ForeignKey("accounts.key")),
    _required("entry", Text),
    _required("manifest", Text),
    UniqueConstraint("project", "id"),
    Index("results_by_age", "project", "kind", "key"),
)
# The candidates of each result, which are so on record as decided under its policy.
decided = Table(
    "decided",
    metadata,
    Column("result", ForeignKey("results.key"), primary_key=True),
    Column("run", ForeignKey("runs.key"), primary_key=True, index=True),
)
evidence = Table(
    "evidence",
    metadata,
    _key(),
    _secret(),
    _required("result", ForeignKey("results.key"), index=True),
    _required("account", ForeignKey("accounts.key")),
    _required("label", Text),
    _required("created", Moment),
    sqlite_autoincrement=True,
)
