"""Opens SQLite or PostgreSQL, and brings it to this release's schema."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
lazy from alembic import command  # Slow to import, and the worker processes never migrate.
lazy from alembic.config import Config
lazy from alembic.migration import MigrationContext
lazy from alembic.script import ScriptDirectory

from oloproof import InputError, OloproofError, printable

VERSION_TABLE = "oloproof_version"
# One for each of the server's request threads.
_CONNECTIONS = {"pool_size": 5, "max_overflow": 35}


class DatabaseError(OloproofError):
    """The database cannot be reached, read or written."""


class Database:
    """A SQLite file, named by its path, or a PostgreSQL database, named by its URL."""

    def __init__(self, address: str) -> None:
        self.address = address
        url = _url_of(address)
        self.file = Path(url.database or "") if url.drivername == "sqlite" else None
        self.name = printable(str(self.file or url.set(drivername="postgresql", query={})))
        self._engine = create_engine(
            url,
            hide_parameters=True,
            pool_pre_ping=self.file is None,
            connect_args=(
                {"timeout": 60, "isolation_level": None} if self.file else {"connect_timeout": 10}
            ),
            **_CONNECTIONS,
        )
        if self.file:
            event.listen(self._engine, "connect", _make_strict)

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            cause = printable(str(error.orig).partition("\n")[0])
            raise DatabaseError(f"The database {self.name} failed: {cause}") from error

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """Give a transaction, which is on disk once the block ends well, and else is undone."""
        with self.reading() as connection, connection.begin():
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def migrate(self) -> None:
        """Make or upgrade the schema, all or none. A newer or foreign one is refused untouched."""
        config = Config()
        config.set_main_option("script_location", f"{__package__}:migrations")
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        self._make_file()
        with self.writing() as connection:
            options = {"version_table": VERSION_TABLE}
            version = MigrationContext.configure(connection, opts=options).get_current_revision()
            if version is None and inspect(connection).get_table_names():
                raise InputError(f"{self.name} holds another program's tables. Name an empty one.")
            if version is not None and version not in known:
                raise InputError(
                    f"{self.name} is from a newer release of Oloproof, and is left untouched. "
                    "Upgrade Oloproof, or restore a backup from before that release."
                )
            config.attributes.update(options, connection=connection)
            command.upgrade(config, "head")
        if self.file:
            with self.reading() as connection:
                # So that pages are read while a push is written.
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    def close(self) -> None:
        self._engine.dispose()

    def _make_file(self) -> None:
        if self.file and not self.file.exists():
            try:
                self.file.touch(mode=0o600)
            except OSError as error:
                raise InputError(f"{self.name}: {error.strerror}. Check --database.") from None


def _url_of(address: str) -> URL:
    if "://" not in address:
        return URL.create("sqlite", database=str(Path(address).absolute()))
    try:
        url = make_url(address)
    except ArgumentError, ValueError:
        url = None
    if url is None or url.get_backend_name() not in ("postgresql", "postgres"):
        raise InputError("--database takes a file's path, or postgresql://USER@HOST/NAME.")
    return url.set(drivername="postgresql+psycopg")


def _make_strict(connection: Any, _record: Any) -> None:
    with closing(connection.cursor()) as cursor:
        cursor.execute("PRAGMA foreign_keys = ON")
        cursor.execute("PRAGMA synchronous = FULL")
