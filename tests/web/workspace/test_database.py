"""Making, upgrading and refusing a database, and the server's own settings."""

import shutil
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from fastapi.testclient import TestClient

from oloproof_web.workspace.app import create_app
from oloproof_web.workspace.site import Settings, Site
from oloproof_web.workspace.storage import tables
from oloproof_web.workspace.storage.database import VERSION_TABLE, Database
from tests.web.workspace import pushes
from tests.web.workspace.hosts import PASSWORD, POSTGRES, Person, Server, contents

FORMATS = sorted(Path(__file__).with_name("formats").glob("*.sqlite"))


@pytest.fixture
def database(new_database):
    with closing(Database(new_database())) as database:
        yield database


def test_the_migrations_make_the_tables_that_the_code_expects(database):
    database.migrate()
    database.migrate()

    with database.reading() as db:
        context = MigrationContext.configure(db, opts={"version_table": VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []
    assert database.file is None or stat.S_IMODE(database.file.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("table", "words"), [(VERSION_TABLE, "newer release"), ("invoices", "another program")]
)
def test_a_newer_or_foreign_database_is_refused_untouched(database, cli, table, words):
    with database.writing() as db:
        db.exec_driver_sql(f"CREATE TABLE {table} (version_num TEXT)")
        db.exec_driver_sql(f"INSERT INTO {table} VALUES ('9999')")

    def state():
        return contents(database.address), database.file and database.file.read_bytes()

    before = state()
    refused = cli("workspace", "serve", "--database", database.address, "--port", 0)

    assert (refused.exit_code, words in refused.stderr) == (2, True)
    assert state() == before


def test_a_database_that_cannot_be_had_is_named_without_its_password(cli, tmp_path):
    Path("text.sqlite").write_text("not a database " * 100)
    unreachable = f"postgresql://me:hunter2@/x?host={tmp_path}&password=hunter2"
    exit_codes = {"absent.sqlite": 2, "text.sqlite": 5, "mysql://me:hunter2@/x": 2, unreachable: 5}

    for address, exit_code in exit_codes.items():
        failed = cli("workspace", "check", "--database", address)
        assert (failed.exit_code, "hunter2" in failed.stderr) == (exit_code, False)
    assert not Path("absent.sqlite").exists()


def test_the_health_check_fails_with_the_database(tmp_path):
    with closing(Database(str(tmp_path / "gone" / "workspace.sqlite"))) as database:
        app = create_app(Site(database, Settings("http://localhost", 1, 1, 2, 1024)))

        assert TestClient(app).get("/health").status_code == 503


def test_beyond_this_machine_it_serves_only_behind_tls(cli):
    for flags in (["--host", "192.0.2.1"], ["--public-url", "http://evals.invalid"]):
        refused = cli("workspace", "serve", *flags)
        assert (refused.exit_code, "https://" in refused.stderr) == (2, True)
    assert list(Path().iterdir()) == []


def test_behind_tls_the_cookie_is_for_tls_alone(database):
    database.migrate()
    app = create_app(Site(database, Settings("https://evals.invalid", 1, 1, 2, 1024)))

    cookie = TestClient(app).get("/sign-in").headers["set-cookie"]

    assert cookie.startswith("__Host-")
    assert "Secure" in cookie.split("; ")


@pytest.mark.parametrize("sample", FORMATS, ids=lambda path: path.name)
def test_a_database_of_each_format_opens_whole(sample, cli):
    copy = shutil.copy(sample, "workspace.sqlite")
    checked = cli("workspace", "check", "--database", copy)
    assert "3 runs read, and 2 results made again" in checked.stdout, checked.stderr

    with Server(copy) as server:
        owner = Person(server)
        owner.submit("/sign-in", name="owner", password=PASSWORD)
        stored = contents(copy)
        sections = {"run": "runs", "rep": "comparisons", "sel": "candidates"}
        for row in (*stored["runs"], *stored["results"]):
            section = f"/projects/first/{sections[row.id[:3]]}"
            assert row.id in owner.get(section).text
            assert owner.get(f"{section}/{row.id}").is_success
            if row.id.startswith("sel"):
                assert "a customer" in owner.get(f"{section}/{row.id}/evidence").text
        assert "viewer" in owner.get("/projects/first/members").text
        assert owner.keys_on("/projects/first/tokens", "revoke")


def test_check_finds_damage(cli):
    copy = shutil.copy(FORMATS[-1], "workspace.sqlite")
    with closing(Database(copy)) as database, database.writing() as db:
        swap = (
            "UPDATE scores SET parquet = (SELECT parquet FROM scores WHERE run = 2) WHERE run = 1"
        )
        db.exec_driver_sql(swap)

    failed = cli("workspace", "check", "--database", copy)

    assert (failed.exit_code, "is damaged" in failed.stderr) == (5, True)


def test_a_backup_of_a_running_server_restores_whole(new_database, cli):
    database, restored = new_database(), new_database()
    with Server(database) as server:
        project = server.first_owner().new_project()
        assert project.push(pushes.body_of(pushes.selection())).is_success
        if database.endswith(".sqlite"):
            with closing(sqlite3.connect(database)) as db, closing(sqlite3.connect(restored)) as to:
                db.backup(to)
        else:
            dump = [POSTGRES.with_name("pg_dump"), "--format", "custom", "--file", "backup.dump"]
            subprocess.run([*dump, database], check=True)
            restore = [POSTGRES.with_name("pg_restore"), "--dbname", restored, "backup.dump"]
            subprocess.run(restore, check=True)

    checked = cli("workspace", "check", "--database", restored)

    assert (checked.exit_code, "3 runs read" in checked.stdout) == (0, True), checked.stderr
    assert contents(restored) == contents(database)
