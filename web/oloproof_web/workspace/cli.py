"""`oloproof workspace`."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Annotated

import typer

from oloproof import InputError, OloproofError, fault_list, quoted
from oloproof.cli import new_app, say
from oloproof.render import counted
from oloproof_workspace.credentials import is_private
lazy from oloproof_web import serving
lazy from oloproof_web.workspace.app import create_app
lazy from oloproof_web.workspace.derive import audit
lazy from oloproof_web.workspace.site import Settings, Site
lazy from oloproof_web.workspace.storage import accounts, invitations, names
lazy from oloproof_web.workspace.storage.database import Database

app = new_app("Host the server where a team keeps its decisions.")

DEFAULT_FILE = "oloproof-workspace.sqlite"
DEFAULT_PORT = 8790

DatabaseOption = Annotated[
    str,
    typer.Option(
        envvar="OLOPROOF_DATABASE",
        metavar="FILE|URL",
        help="A SQLite file, or postgresql://USER@HOST/NAME.",
    ),
]
UrlOption = Annotated[
    str | None,
    typer.Option(
        envvar="OLOPROOF_PUBLIC_URL",
        metavar="ADDRESS",
        help="The address that people use, such as https://evals.example.com.",
    ),
]


@app.command()
def serve(
    database: DatabaseOption = DEFAULT_FILE,
    public_url: UrlOption = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any.")] = DEFAULT_PORT,
    max_upload_mib: Annotated[
        int, typer.Option(min=1, max=2048, help="The largest push or upload.")
    ] = 128,
    uploads_per_minute: Annotated[
        int, typer.Option(min=1, help="Pushes and uploads allowed to each account.")
    ] = 120,
    workers: Annotated[int, typer.Option(min=2, help="Processes that make results again.")] = 2,
    worker_memory_mib: Annotated[
        int, typer.Option(min=1024, help="The most memory that each may take, on Linux.")
    ] = 4096,
) -> None:
    """Serve the workspace, making or upgrading its database first."""
    url = _public(public_url) if public_url else None
    if url is None and not is_private(f"http://[{host}]" if ":" in host else f"http://{host}"):
        raise InputError(
            "Beyond this machine, passwords and tokens need TLS. Put a proxy in front, and give "
            "its https:// address as --public-url."
        )
    with serving.listen(host, port) as listener, _opened(database, create=True) as opened:
        local = serving.url_of(listener)
        settings = Settings(
            url or local, max_upload_mib, uploads_per_minute, workers, worker_memory_mib
        )
        served = create_app(Site(opened, settings))
        with opened.writing() as db:
            secret = invitations.invite_first_owner(db)
        say(f"The workspace is at {settings.url}" + (f" and listens on {local}" if url else ""))
        say(f"Its database is {opened.name}")
        if secret:
            say("Become its first owner, with this link that works once:")
            say(f"  {settings.url}/join/{secret}")
        serving.serve(served, listener, timeout_graceful_shutdown=30)


@app.command()
def reset_password(
    name: Annotated[str, typer.Argument(help="The account's name.")],
    database: DatabaseOption = DEFAULT_FILE,
    public_url: UrlOption = None,
) -> None:
    """Print a link at which an account can choose a new password."""
    url = _public(public_url or f"http://127.0.0.1:{DEFAULT_PORT}")
    with _opened(database) as opened, opened.writing() as db:
        account = accounts.named(db, names.account_name(name))
        if account is None:
            raise InputError(f"No account is called {quoted(name)}. See a project's Members page.")
        secret = accounts.start_reset(db, account)
    say(f"Give {quoted(account.name)} this link. It works once, for a day:\n  {url}/reset/{secret}")


@app.command()
def check(database: DatabaseOption = DEFAULT_FILE) -> None:
    """Read every stored run and make every result again, as after restoring a backup."""
    with _opened(database) as opened:
        runs, results, faults = audit(opened)
    if faults:
        raise OloproofError(fault_list(faults, len(faults)))
    say(f"Whole: {counted(runs, 'run')} read, and {counted(results, 'result')} made again.")


@contextmanager
def _opened(address: str, *, create: bool = False) -> Iterator[Database]:
    with closing(Database(address)) as database:
        if database.file and not (create or database.file.exists()):
            raise InputError(f"There is no workspace at {database.name}. Check --database.")
        database.migrate()
        yield database


def _public(url: str) -> str:
    url = url.rstrip("/").lower()
    if not (re.fullmatch(r"https?://[\w.:\[\]-]+", url, re.ASCII) and is_private(url)):
        raise InputError("--public-url takes https://HOST, with a port if need be and no path.")
    return url
