"""Reads request bodies: after the sender is known, within a limit, and only from our own forms.

FastAPI would read a declared body before any check, so no route declares one.
"""

import hmac
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.datastructures import FormData

from oloproof_web.workspace.visits import TheVisit, Visit

MIB = 2**20
SMALL_LIMIT = 64 * 2**10
_MOST_FIELDS = 16


def require_within(request: Request, limit: int) -> None:
    """Refuse by the headers alone. The HTTP server then holds the body to its stated length."""
    if request.headers.get("content-encoding", "identity") != "identity":
        raise HTTPException(415, "A compressed body is not taken. Send it as it is.")
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "A body needs a Content-Length.")
    if int(request.headers.get("content-length", 0)) > limit:
        size = f"{limit // MIB:,} MiB" if limit >= MIB else f"{limit >> 10} KiB"
        raise HTTPException(413, f"That is over the limit of {size}. Nothing was stored.")


@asynccontextmanager
async def own_form(visit: Visit, limit: int, files: int = 0) -> AsyncIterator[FormData]:
    """Read a form, unless another site made the browser send it."""
    forged = HTTPException(403, "This form is stale, or not from here. Reload its page.")
    if visit.request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        raise forged
    require_within(visit.request, limit)
    async with visit.request.form(max_files=files, max_fields=_MOST_FIELDS) as form:
        if not hmac.compare_digest(str(form.get("form_key")).encode(), visit.form_key.encode()):
            raise forged
        yield form


class Fields(dict[str, str]):
    """A form's text. A field that was left out is empty."""

    def __missing__(self, name: str) -> str:
        return ""


async def _fields(visit: TheVisit) -> Fields:
    async with own_form(visit, SMALL_LIMIT) as form:
        return Fields({name: str(value) for name, value in form.items()})


Form = Annotated[Fields, Depends(_fields)]
