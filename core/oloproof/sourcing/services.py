"""What sources that read a hosted service share: its failures, its pages and parallel fetches."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from oloproof.errors import InputError, OloproofError


@dataclass(frozen=True)
class Service:
    """A hosted tool. `credentials` and `address` name the variables that a user would check.

    Its errors quote no reply and no SDK's message, since either can hold content or a key.
    Raise them `from None`.
    """

    name: str
    credentials: str
    address: str

    def failure(self, status: int | None) -> OloproofError:
        """Explain an HTTP status that retries did not cure, or with None, no reply at all."""
        if status is None:
            return OloproofError(
                f"{self.name} could not be reached. Check {self.address} and the network."
            )
        answer = f"{self.name} answered HTTP {status}"
        if status in (401, 403):
            return InputError(f"{answer}: it refuses the credentials. Check {self.credentials}.")
        if status == 429:
            return OloproofError(f"{answer}: its rate limit outlasted our retries. Try later.")
        if status >= 500:
            return OloproofError(f"{answer}, even when asked again. Try later.")
        return OloproofError(f"{answer}. Check {self.address}, and that the server is up to date.")

    def parse[T](self, reply: bytes, shape: type[T]) -> T:
        """Read a JSON reply as `shape`, any type that pydantic knows. Other fields are dropped."""
        try:
            parsed: T = _adapter(shape).validate_json(reply)  # type: ignore[arg-type]
        except ValidationError:
            raise OloproofError(
                f"{self.name} sent a reply that is not in its API's form. Check {self.address}."
            ) from None
        return parsed

    def pages[T](self, fetch: Callable[[str | None], tuple[T, str | None]]) -> Iterator[T]:
        """Give every page. `fetch` takes a cursor, None at first, and returns a page and the next.

        Only the lack of a cursor ends the list: an empty page may have more behind it.
        """
        cursor = None
        used: set[str] = set()
        while True:
            page, cursor = fetch(cursor)
            yield page
            if not cursor:
                return
            if cursor in used:
                raise OloproofError(f"{self.name}'s pages run in a circle. Try later.")
            used.add(cursor)


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def in_parallel[T, R](fetch: Callable[[T], R], jobs: Iterable[T], workers: int = 4) -> Iterator[R]:
    """Map `fetch` over `jobs` on threads, in order, running only a few jobs ahead of the reader."""
    pool = ThreadPoolExecutor(workers)
    pending: deque[Future[R]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(fetch, job))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
