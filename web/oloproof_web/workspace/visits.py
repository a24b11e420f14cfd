"""A browser's request: its cookie, the account signed in, and the pages that answer it."""

import hmac
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import RedirectResponse

from oloproof_web.workspace.site import site_of
from oloproof_web.workspace.storage import accounts
from oloproof_web.workspace.storage.credentials import new_secret
from oloproof_web.workspace.storage.projects import Member


class Visit:
    """Every browser gets a cookie, which its forms must match. Signing in replaces it."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.site = site_of(request)
        self.database = self.site.database
        # The prefix stops a sibling domain from planting a cookie of its own.
        self._cookie = "__Host-oloproof" if self.site.settings.is_encrypted else "oloproof"
        self._secret = request.cookies.get(self._cookie) or new_secret()
        self.account: accounts.Account | None = None
        self.member: Member | None = None
        if self._cookie in request.cookies:
            with self.database.reading() as db:
                self.account = accounts.of_session(db, self._secret)

    @property
    def form_key(self) -> str:
        """What a form must send back, and another site cannot know."""
        return hmac.digest(self._secret.encode(), b"form", "sha256").hex()

    def show(self, template: str, /, error: Exception | None = None, **values: Any) -> Response:
        """Render a page or, with `error`, its form again with what was wrong."""
        page = self.site.pages.show(
            template, 422 if error else 200, visit=self, error=error, **values
        )
        if self._cookie not in self.request.cookies:
            self._set_cookie(page, self._secret)
        return page

    def link(self, path: str) -> str:
        return self.site.settings.url + path

    def sign_in(self, account: accounts.Account, then: str) -> Response:
        with self.database.writing() as db:
            accounts.end_session(db, self._secret)
            secret = accounts.start_session(db, account)
        return self._set_cookie(go_to(then), secret)

    def sign_out(self) -> Response:
        with self.database.writing() as db:
            accounts.end_session(db, self._secret)
        return self._set_cookie(go_to("/sign-in"), new_secret())

    def _set_cookie(self, response: Response, secret: str) -> Response:
        response.set_cookie(
            self._cookie,
            secret,
            max_age=int(accounts.SESSION_LIFE.total_seconds()),
            secure=self.site.settings.is_encrypted,
            httponly=True,
            samesite="lax",
        )
        return response


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


TheVisit = Annotated[Visit, Depends(Visit)]
