"""What every page of the workbench works with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, cast

from fastapi import Depends, Request

from oloproof import Policy, Store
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


async def _bench_of(request: Request) -> Bench:
    return cast(Bench, request.app.state.bench)


CurrentBench = Annotated[Bench, Depends(_bench_of)]
