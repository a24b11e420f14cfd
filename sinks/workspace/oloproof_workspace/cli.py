"""`oloproof push`."""

import sys
from typing import Annotated

import typer

from oloproof import Cleared, Delivery, Dossier, InputError, Store, check, printable
from oloproof.cli import JsonOption, StoreOption, new_app, say, say_json, tell
from oloproof.render import counted
from oloproof_workspace import client
from oloproof_workspace.credentials import URL_VARIABLE, token_for
from oloproof_workspace.sameness import first_difference
from oloproof_workspace.sink import SINK, receipt_sentence
from oloproof_workspace.wire import pack

app = new_app()


@app.command()
def push(
    run: Annotated[
        str | None,
        typer.Option("--run", metavar="RUN", help="A run's ID, a prefix, its name or `latest`."),
    ] = None,
    selection: Annotated[
        str | None,
        typer.Option(metavar="ID", help="A saved selection's ID, a prefix or `latest`."),
    ] = None,
    url: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help=f"The project's address. Default: {URL_VARIABLE}."),
    ] = None,
    new_policy: Annotated[
        bool,
        typer.Option(
            "--new-policy", help="Say that runs it holds are now decided under another policy."
        ),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print exactly what would go, and send nothing.")
    ] = False,
    as_json: JsonOption = False,
    store: StoreOption = None,
) -> None:
    """Send a run, or a saved selection with its runs, policy and labels, to the workspace."""
    local = Store.at(store)
    if run is not None and selection is None:
        loaded = local.load(run)
        dossier = Dossier(check(loaded), (loaded,))
    elif selection is not None and run is None:
        dossier = _saved_selection(local, selection)
    else:
        raise InputError("Name one thing to push: --run RUN or --selection ID.")
    delivery = Delivery(SINK, {"url": url}, store=local)
    cleared, destination = delivery.clear(dossier), str(delivery.destination)
    if dry_run:
        _show(cleared, destination, new_policy, as_json)
        return
    token = token_for(destination, typed=True)
    receipt = client.push(cleared, destination, token, new_policy=new_policy)
    if as_json:
        say_json(**dict(receipt))
    else:
        say(printable(receipt_sentence(receipt)))


def _saved_selection(store: Store, reference: str) -> Dossier:
    """Read a bundle as it was saved. The egress policy may make it again, and so hide an edit."""
    dossier, saved = store.bundle(reference), store.selection(reference)
    field = first_difference(saved, dossier.remade().record)
    if field is None and saved.id not in {entry.id for entry in store.results("selection")}:
        field = "id"
    if field:
        raise InputError(
            f"The saved selection is not what its runs and policy give: {field} differs. Nothing "
            "was sent. Run `oloproof select --save` again."
        )
    return dossier


def _show(cleared: Cleared, destination: str, new_policy: bool, as_json: bool) -> None:
    body = b"".join(pack(cleared, new_policy=new_policy))
    text = body.decode()
    if as_json:
        say_json(url=destination, body=text)
    elif sys.stdout.isatty():
        say("\n".join(map(printable, text.splitlines())))
    else:
        say(text.removesuffix("\n"))
    tell(
        f"Nothing was sent. These {len(body):,} bytes, with {counted(len(cleared.runs), 'run')}, "
        f"would go to {destination}, less the scores of any run that it already holds."
    )
