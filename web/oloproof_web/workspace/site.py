"""What every request shares: the settings, the database, the templates and the workers."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from oloproof_web.pages import Pages
from oloproof_web.workspace.rates import Rates
from oloproof_web.workspace.storage import credentials, names
from oloproof_web.workspace.storage.database import Database
from oloproof_web.workspace.workers import Workers


@dataclass(frozen=True)
class Settings:
    """`url` is the address that people use. Links are made from it, never from a Host header."""

    url: str
    max_upload_mib: int
    uploads_per_minute: int
    workers: int
    worker_memory_mib: int

    @property
    def is_encrypted(self) -> bool:
        return self.url.startswith("https:")


class Site:
    def __init__(self, database: Database, settings: Settings) -> None:
        self.database = database
        self.settings = settings
        self.rates = Rates(settings.uploads_per_minute)
        self.workers = Workers(database, settings.workers, settings.worker_memory_mib)
        self.pages = Pages(
            "oloproof_web.workspace",
            settings=settings,
            shortest_password=credentials.SHORTEST_PASSWORD,
            longest_name=names.LONGEST,
        )


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


async def _site(request: Request) -> Site:
    return site_of(request)


TheSite = Annotated[Site, Depends(_site)]
