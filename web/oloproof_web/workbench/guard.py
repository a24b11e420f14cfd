"""Keeps other sites out. Any page that the user has open can send requests to loopback."""

import re
from secrets import compare_digest

from fastapi import HTTPException, Request
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from oloproof_web.workbench.bench import CurrentBench

# Any port, so that an SSH tunnel works.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)


class LocalOnly:
    """Middleware that refuses a foreign Origin, and a foreign Host, as DNS rebinding gives."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or _is_local(Headers(scope=scope)):
            await self._app(scope, receive, send)
        else:
            refusal = "The workbench answers only its own pages, at localhost or 127.0.0.1."
            await PlainTextResponse(refusal, 403)(scope, receive, send)


def _is_local(headers: Headers) -> bool:
    host = headers.get("host", "")
    return bool(_LOOPBACK.fullmatch(host)) and headers.get("origin") in (None, f"http://{host}")


async def require_form_token(request: Request, bench: CurrentBench) -> None:
    """Guard every route, so that a new form cannot go without."""
    if request.method == "GET":
        return
    given = str((await request.form()).get("form_token"))
    if not compare_digest(given.encode(), bench.form_token.encode()):
        raise HTTPException(403, "That form is out of date. Go back, reload it and try again.")
