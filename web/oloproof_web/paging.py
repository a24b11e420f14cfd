"""Long lists, a page at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

PAGE_SIZE = 50
PageNumber = Annotated[int, Query(ge=1, le=10**6)]


@dataclass(frozen=True)
class Page[Row]:
    """One page of rows, with links to its neighbours where there are any."""

    rows: Sequence[Row]
    number: int
    previous: str | None
    next: str | None


def page_of[Row](fetch: Callable[[int, int], Sequence[Row]], number: int) -> Page[Row]:
    """Call `fetch(limit, offset)`, for one row more than fits, so that nothing need be counted."""
    rows = fetch(PAGE_SIZE + 1, (number - 1) * PAGE_SIZE)
    return Page(
        rows[:PAGE_SIZE],
        number,
        previous=f"?page={number - 1}" if number > 1 else None,
        next=f"?page={number + 1}" if len(rows) > PAGE_SIZE else None,
    )
