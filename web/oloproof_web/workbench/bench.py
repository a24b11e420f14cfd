"""What every page of the workbench works with."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, cast

from fastapi import Depends, Request

from oloproof import Policy, Run, Store
from oloproof_web.pages import Pages


@dataclass(frozen=True)
class Bench:
    """`form_token` is in our own forms, where no other site can read it."""

    store: Store
    policy: Policy | None
    pages: Pages
    form_token: str

    @property
    def named_store(self) -> Path | None:
        """The store's folder, if a command must name it."""
        return None if self.store == Store.at() else self.store.folder

    def scores_of(self, reference: str) -> Run:
        """Load a run for its scores, which never change, so labelling need read them only once."""
        return _load(self.store, self.store.entry(reference).id)


_load = lru_cache(maxsize=1)(Store.load)


async def _bench_of(request: Request) -> Bench:
    return cast(Bench, request.app.state.bench)


CurrentBench = Annotated[Bench, Depends(_bench_of)]
