"""`oloproof workbench`."""

from typing import Annotated

import typer

from oloproof import Store, printable, read_policy
from oloproof.cli import PolicyOption, StoreOption, new_app, say
lazy from oloproof_web.serving import listen, serve, url_of
lazy from oloproof_web.workbench.app import create_app

app = new_app()


@app.command()
def workbench(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8765,
    policy: PolicyOption = None,
    store: StoreOption = None,
) -> None:
    """Serve the local store to this machine alone. The policy is for comparisons and judges."""
    stored = Store.at(store)
    server = create_app(stored, read_policy(policy) if policy else None)
    listener = listen("127.0.0.1", port)
    say(f"Serving {printable(str(stored.folder))} at {url_of(listener)} (Ctrl-C stops it)")
    serve(server, listener)
