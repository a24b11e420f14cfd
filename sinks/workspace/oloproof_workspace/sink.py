"""The sink `workspace`."""

from pydantic import Field

from oloproof import Cleared, Model, Sink
from oloproof_workspace.credentials import URL_VARIABLE, project_url, token_for
lazy from oloproof_workspace.client import push
lazy from oloproof_workspace.wire import Receipt


class WorkspaceOptions(Model):
    """There is no option for the token, so that no project file can hold one."""

    url: str | None = Field(None, description=f"The project's address. Default: {URL_VARIABLE}.")


def receipt_sentence(receipt: Receipt) -> str:
    if receipt.new:
        return f"Pushed {receipt.id}: {receipt.url}"
    return f"The project already holds {receipt.id}: {receipt.url}"


def _destination(options: WorkspaceOptions) -> str:
    return project_url(options.url)


def _send(cleared: Cleared, options: WorkspaceOptions) -> str:
    url = _destination(options)
    return receipt_sentence(push(cleared, url, token_for(url)))


SINK = Sink("workspace", WorkspaceOptions, _destination, _send)
