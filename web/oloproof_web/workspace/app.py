"""Puts the routes together, and words what goes wrong for a browser or for `push`."""

import logging
import re
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from oloproof import InputError, OloproofError
from oloproof_web.security import HEADERS, SecurityHeaders
from oloproof_web.serving import new_server
from oloproof_web.workspace.access import NOT_FOUND
from oloproof_web.workspace.routes import (
    candidates,
    entry,
    home,
    members,
    push,
    records,
    tokens,
    upload,
)
from oloproof_web.workspace.site import Site, site_of
from oloproof_web.workspace.storage.database import DatabaseError
from oloproof_workspace.wire import Refusal

_log = logging.getLogger("uvicorn.error")
_FOR_PROGRAMS = re.compile(r"/health|/projects/[^/]+/api/.*")
_FORESEEN = (HTTPException, RequestValidationError, ClientDisconnect, OloproofError)


def create_app(site: Site) -> FastAPI:
    app = new_server(exception_handlers=dict.fromkeys((*_FORESEEN, Exception), _explain))
    app.state.site = site
    for part in (home, entry, records, candidates, members, tokens, upload, push):
        app.include_router(part.router)
    app.add_middleware(SecurityHeaders)
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        is_unrouted = error.detail == HTTPStatus.NOT_FOUND.phrase
        message = NOT_FOUND if is_unrouted else error.detail
        return _refusal(request, error.status_code, message, error.headers)
    if isinstance(error, RequestValidationError | ClientDisconnect):
        return _refusal(request, 404, NOT_FOUND)
    if isinstance(error, InputError):
        return _refusal(request, 422, str(error))
    if not isinstance(error, OloproofError):
        # This answer is made outside all middleware.
        return _refusal(request, 500, "Something went wrong. The server's log says what.", HEADERS)
    _log.error("%s", error)
    if isinstance(error, DatabaseError):
        return _refusal(request, 503, "The database is not answering. Try again later.")
    return _refusal(request, 500, str(error))


def _refusal(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    if _FOR_PROGRAMS.fullmatch(request.url.path):
        return JSONResponse(Refusal(error=message).model_dump(), status, headers)
    title = HTTPStatus(status).phrase.capitalize()
    page = site_of(request).pages.show("refusal.html", status, title=title, message=message)
    page.headers.update(headers or {})
    return page
