"""Asks Braintrust for an experiment's spans, without their content."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NotRequired, TypedDict

from braintrust.api import (
    BraintrustAPIError,
    BraintrustClient,
    BraintrustHTTPError,
    RequestTarget,
    RetryMode,
    RetryPolicy,
)

from oloproof import InputError, Service, quoted

BRAINTRUST = Service(
    "Braintrust", credentials="BRAINTRUST_API_KEY", address="BRAINTRUST_APP_URL and _API_URL"
)
PAGE_SIZE = 1000
# Lower plans allow about 20 queries a minute, which the SDK's usual 60 s would not outlast.
OUTLAST_RATE_LIMIT = RetryPolicy(
    max_elapsed_time=300, timeout=60, backoff_factor=20, max_backoff=60
)


class Span(TypedDict):
    """A row of our query. Braintrust may leave out a null."""

    id: str
    version: int
    trace: str
    is_root: NotRequired[bool | None]
    parents: NotRequired[list[str] | None]
    type: NotRequired[str | None]
    name: NotRequired[str | None]
    record: NotRequired[str | None]
    scores: NotRequired[dict[str, float | None] | None]
    crashed: bool


class _Page(TypedDict):
    data: list[Span]
    cursor: NotRequired[str | None]


def _field(*path: str) -> dict[str, Any]:
    return {"op": "ident", "name": path}


def _literal(value: object) -> dict[str, Any]:
    return {"op": "literal", "value": value}


_COLUMNS = {
    "id": _field("id"),
    "version": _field("_xact_id"),
    "trace": _field("root_span_id"),
    "is_root": _field("is_root"),
    "parents": _field("span_parents"),
    "type": _field("span_attributes", "type"),
    "name": _field("span_attributes", "name"),
    "record": _field("origin", "id"),
    "scores": _field("scores"),
    # The error's text is content, so ask only whether there is one.
    "crashed": {"op": "isnotnull", "expr": _field("error")},
}
_ROOTS_AND_SCORERS = [
    {"op": "eq", "left": _field("is_root"), "right": _literal(True)},
    {"op": "isnull", "expr": _field("span_parents")},
    {"op": "eq", "left": _field("span_attributes", "type"), "right": _literal("score")},
    {"op": "isnotnull", "expr": _field("scores")},
]


def span_pages(project: str, experiment: str) -> Iterator[list[Span]]:
    """Give the experiment's root spans, scorers' spans and any others that hold a score."""
    with _explained(), _connect() as client:
        experiment_id = _find(client, project, experiment)
        yield from BRAINTRUST.pages(partial(_query, client, experiment_id))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except BraintrustHTTPError as error:
        raise BRAINTRUST.failure(error.status_code) from None
    except BraintrustAPIError:
        raise BRAINTRUST.failure(None) from None


def _connect() -> BraintrustClient:
    try:
        return BraintrustClient()
    except ValueError:
        raise InputError(
            "Braintrust needs a key. Set BRAINTRUST_API_KEY, or put it in .env.braintrust."
        ) from None


def _find(client: BraintrustClient, project: str, experiment: str) -> str:
    try:
        organization = client.auth.login().organization.name
    except ValueError:
        raise InputError(
            "Braintrust has no such organization for this key. "
            "Check BRAINTRUST_API_KEY and BRAINTRUST_ORG_NAME."
        ) from None
    found = client.openapi.experiments.get_experiment(
        experiment_name=experiment, project_name=project, org_name=organization
    )["objects"]
    if not found:
        raise InputError(
            f"Braintrust has no experiment {quoted(experiment)} in the project {quoted(project)} "
            f"of {quoted(organization)}. Check both names, and BRAINTRUST_ORG_NAME."
        )
    return found[0]["id"]


def _query(
    client: BraintrustClient, experiment_id: str, cursor: str | None
) -> tuple[list[Span], str | None]:
    # Only /btql selects fields. The query is a syntax tree, as in the SDK, so nothing is escaped.
    query = {
        "select": [{"alias": alias, "expr": expr} for alias, expr in _COLUMNS.items()],
        "from": {"op": "function", "name": _field("experiment"), "args": [_literal(experiment_id)]},
        "filter": {"op": "or", "children": _ROOTS_AND_SCORERS},
        "cursor": cursor,
        "limit": PAGE_SIZE,
    }
    ask = partial(
        client.transport.request,
        "POST",
        client.router.resolve(RequestTarget.API, "btql"),
        json={"query": query, "use_columnstore": False, "brainstore_realtime": True},
        headers={"Authorization": f"Bearer {client.api_key}"},
        retry_mode=RetryMode.SAFE_READ,
    )
    try:
        reply = ask()
    except BraintrustHTTPError as error:
        if error.status_code != 429:
            raise
        reply = ask(retry_policy=OUTLAST_RATE_LIMIT)
    page = BRAINTRUST.parse(reply.content, _Page)
    return page["data"], page.get("cursor") or reply.headers.get("x-bt-cursor")
