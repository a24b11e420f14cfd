"""LangSmith's read calls, each giving only the fields that are needed.

They go through the SDK's request method, for its credentials and retries, but not its models,
which are slow to build, or its pager of runs, which is async and stops at an empty page.
"""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import chain
from typing import Any, Literal, NotRequired, TypedDict
from urllib.parse import quote, urlencode

import langsmith
from langsmith.utils import LangSmithError

from oloproof import InputError, OloproofError, Service, quoted

LANGSMITH = Service(
    "LangSmith",
    credentials="LANGSMITH_API_KEY, LANGSMITH_WORKSPACE_ID, and that LANGSMITH_ENDPOINT is their "
    "region's",
    address="LANGSMITH_ENDPOINT",
)
PAGE_SIZE = 100
RUNS_PAGE_SIZE = 1000
LONGEST_WINDOW = timedelta(days=400)
CLOCK_SKEW = timedelta(days=1)


class Metadata(TypedDict, total=False):
    num_repetitions: int | None
    dataset_version: str | None
    dataset_splits: list[str] | None


class _Extra(TypedDict, total=False):
    metadata: Metadata | None


class _Progress(TypedDict):
    expected_run_count: int


class Project(TypedDict):
    id: str
    start_time: datetime
    reference_dataset_id: NotRequired[str | None]
    extra: NotRequired[_Extra | None]
    experiment_progress: NotRequired[_Progress | None]


class Run(TypedDict):
    id: str
    status: NotRequired[str | None]
    reference_example_id: NotRequired[str | None]


class _Runs(TypedDict):
    items: list[Run] | None
    next_cursor: NotRequired[str | None]


class _FeedbackSource(TypedDict):
    type: str


class Feedback(TypedDict):
    run_id: str | None
    key: str
    created_at: datetime
    modified_at: datetime
    score: NotRequired[bool | float | None]
    value: NotRequired[Any]
    feedback_source: NotRequired[_FeedbackSource | None]
    comparative_experiment_id: NotRequired[str | None]


class _Range(TypedDict, total=False):
    min: float | None
    max: float | None


class Config(TypedDict):
    feedback_key: str
    feedback_config: _Range
    is_lower_score_better: NotRequired[bool | None]


class _Example(TypedDict):
    id: str


class NotFoundError(OloproofError):
    """LangSmith answered 404."""


class Client:
    """Safe to share between threads."""

    def __init__(self, sdk: langsmith.Client) -> None:
        self._sdk = sdk

    def project(self, name: str) -> Project:
        params = {"name": name, "limit": 1, "include_stats": True}
        if found := self._ask("GET", "/sessions", list[Project], params=params):
            return found[0]
        raise InputError(
            f"LangSmith has no experiment {quoted(name)}. Give the whole name, with the suffix "
            "that evaluate() adds to its prefix, and check LANGSMITH_WORKSPACE_ID."
        )

    def runs(self, project: Project) -> Iterator[Run]:
        """List every root run. Asked for no period, LangSmith would give only the last day's."""
        began = project["start_time"]
        start = began.replace(tzinfo=began.tzinfo or UTC) - CLOCK_SKEW
        last = max(datetime.now(UTC), start + CLOCK_SKEW) + CLOCK_SKEW
        while start < last:
            end = min(start + LONGEST_WINDOW, last)
            query = {
                "project_ids": [project["id"]],
                "is_root": True,
                "min_start_time": start.isoformat(),
                "max_start_time": end.isoformat(),
                "selects": ["ID", "REFERENCE_EXAMPLE_ID", "STATUS"],
                "page_size": RUNS_PAGE_SIZE,
            }
            yield from chain.from_iterable(LANGSMITH.pages(partial(self._runs_page, query)))
            start = end

    def feedback(self, run_ids: Iterable[str]) -> Iterator[Feedback]:
        """List the runs' feedback. With no IDs, LangSmith would give the whole workspace's."""
        # Quoting each UUID apart would take a quarter of the whole export's time.
        query = quote("&".join(f"run={run_id}" for run_id in run_ids), safe="&=")
        return self._list("/feedback", list[Feedback], query)

    def configs(self, keys: Iterable[str]) -> Iterator[Config]:
        return self._list("/feedback-configs", list[Config], urlencode([("key", k) for k in keys]))

    def examples(
        self, dataset_id: str, as_of: str, splits: list[str] | None, skip: int = 0
    ) -> Iterator[str]:
        """List the IDs of a dataset's examples as they stood at a time."""
        params = {
            "dataset": dataset_id,
            "as_of": as_of,
            "splits": splits or [],
            "select": "id",
            "exclude_default_fields": True,
        }
        examples = self._list("/examples", list[_Example], urlencode(params, doseq=True), skip)
        return (example["id"] for example in examples)

    def _runs_page(self, query: dict[str, Any], cursor: str | None) -> tuple[list[Run], str | None]:
        body = query | ({"cursor": cursor} if cursor else {})
        page = self._ask("POST", "/api/v2/runs/query", _Runs, json=body)
        return page["items"] or [], page.get("next_cursor")

    def _list[T](self, path: str, shape: type[list[T]], query: str, offset: int = 0) -> Iterator[T]:
        while True:
            page = self._ask(
                "GET", path, shape, params=f"{query}&limit={PAGE_SIZE}&offset={offset}"
            )
            yield from page
            if len(page) < PAGE_SIZE:
                return
            offset += len(page)

    def _ask[T](
        self, method: Literal["GET", "POST"], path: str, shape: type[T], **request: Any
    ) -> T:
        try:
            reply = self._sdk.request_with_retries(method, path, **request)
        except (LangSmithError, OSError, ValueError) as error:
            # The SDK's errors keep the status only in the one that they were raised from.
            response = getattr(error.__context__, "response", None)
            status = getattr(response, "status_code", None)
            failure = LANGSMITH.failure(status)
            raise (NotFoundError(*failure.args) if status == 404 else failure) from None
        return LANGSMITH.parse(reply.content, shape)


@contextmanager
def connect() -> Iterator[Client]:
    try:
        # Whatever the environment says of tracing, start no thread or exporter for it.
        sdk = langsmith.Client(auto_batch_tracing=False, tracing_mode="langsmith")
    except LangSmithError, ValueError:
        raise InputError(
            "LangSmith's client refuses its settings. Check the LANGSMITH_* variables and profile."
        ) from None
    with closing(sdk):
        yield Client(sdk)
