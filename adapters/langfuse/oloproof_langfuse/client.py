"""Langfuse's read calls, each giving only the fields that are needed.

They go through the SDK's HTTP layer, for its authentication and retries, but not its models:
building those takes many times longer than the request.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from itertools import chain
from typing import Any, NotRequired, TypedDict
from urllib.parse import quote

import backoff
import httpx
from langfuse.api.core import SyncClientWrapper

from oloproof import InputError, Service

LANGFUSE = Service(
    "Langfuse",
    credentials="LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, and that LANGFUSE_BASE_URL is their "
    "region's",
    address="LANGFUSE_BASE_URL",
)
PAGE_SIZE = 100


class Experiment(TypedDict):
    id: str
    name: str
    itemCount: int


class Item(TypedDict):
    id: str
    traceId: str
    experimentItemId: str
    level: str
    endTime: NotRequired[str | None]


class Subject(TypedDict):
    kind: str
    id: str


class StoredScore(TypedDict):
    name: str
    value: bool | float | str | None
    source: str
    timestamp: datetime
    updatedAt: datetime
    configId: NotRequired[str | None]
    subject: Subject


class _Config(TypedDict, total=False):
    minValue: float | None
    maxValue: float | None


class _Meta(TypedDict, total=False):
    cursor: str | None


class _Page[T](TypedDict):
    data: list[T]
    meta: _Meta


class Client:
    """Safe to share between threads."""

    def __init__(self, wrapper: SyncClientWrapper) -> None:
        self._http = wrapper.httpx_client

    def experiments(
        self, since: datetime, until: datetime | None = None, **equal: str
    ) -> Iterator[Experiment]:
        """List the experiments active in a period, with the given `name` or `id`, if any."""
        params = {"fromStartTime": since, "toStartTime": until}
        # The plain parameters split their values on commas.
        if any("," in value for value in equal.values()):
            conditions = [
                {"type": "string", "column": column, "operator": "=", "value": value}
                for column, value in equal.items()
            ]
            equal = {"filter": json.dumps(conditions)}
        return self._list("experiments", _Page[Experiment], params | equal)

    def items(self, experiment_id: str, since: datetime) -> Iterator[Item]:
        params = {"experimentId": experiment_id, "fromStartTime": since, "fields": "core"}
        return self._list("experiment-items", _Page[Item], params)

    def scores(self, trace_ids: Iterable[str]) -> Iterator[StoredScore]:
        params = {"traceId": ",".join(trace_ids), "fields": "details,subject"}
        return self._list("v3/scores", _Page[StoredScore], params)

    def scale(self, config_id: str) -> tuple[float | None, float | None]:
        config = self._get(f"score-configs/{quote(config_id, safe='')}", _Config, {})
        return config.get("minValue"), config.get("maxValue")

    def _list[T](self, path: str, shape: type[_Page[T]], params: Mapping[str, Any]) -> Iterator[T]:
        def fetch(cursor: str | None) -> tuple[list[T], str | None]:
            page = self._get(path, shape, {**params, "limit": PAGE_SIZE, "cursor": cursor})
            return page["data"], page["meta"].get("cursor")

        return chain.from_iterable(LANGFUSE.pages(fetch))

    def _get[T](self, path: str, shape: type[T], params: dict[str, Any]) -> T:
        try:
            reply = self._request(path, params)
        except httpx.HTTPError, httpx.InvalidURL:
            raise LANGFUSE.failure(None) from None
        if not reply.is_success:
            raise LANGFUSE.failure(reply.status_code)
        return LANGFUSE.parse(reply.content, shape)

    # The SDK retries bad statuses only, and one dropped connection should not end a long fetch.
    @backoff.on_exception(backoff.expo, httpx.TransportError, max_tries=3, logger=None)
    def _request(self, path: str, params: dict[str, Any]) -> httpx.Response:
        return self._http.request(f"api/public/{path}", method="GET", params=params)


@contextmanager
def connect() -> Iterator[Client]:
    """Read the SDK's own variables. `Langfuse()` would, but it also starts tracing."""
    public, secret = os.getenv("LANGFUSE_PUBLIC_KEY"), os.getenv("LANGFUSE_SECRET_KEY")
    if not (public and secret):
        raise InputError("Langfuse needs keys. Set LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.")
    url = os.getenv("LANGFUSE_BASE_URL") or os.getenv("LANGFUSE_HOST", "https://cloud.langfuse.com")
    with httpx.Client(follow_redirects=True) as http:
        yield Client(
            SyncClientWrapper(
                base_url=url.rstrip("/"),
                username=public,
                password=secret,
                timeout=60,
                httpx_client=http,
            )
        )
