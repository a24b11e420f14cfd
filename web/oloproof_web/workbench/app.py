"""Puts the workbench together, and turns errors into pages."""

import secrets
from http import HTTPStatus
from importlib.resources import files

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from oloproof import InputError, OloproofError, Policy, Store, check, quoted
from oloproof_web.pages import Pages
from oloproof_web.security import SecurityHeaders
from oloproof_web.serving import new_server
from oloproof_web.workbench import judges, results, runs
from oloproof_web.workbench.bench import Bench
from oloproof_web.workbench.guard import LocalOnly, require_form_token


def create_app(store: Store, policy: Policy | None = None) -> FastAPI:
    """Make the workbench. A store that cannot be read is refused now, not at the first visit."""
    store.runs(limit=1)
    # The first interval loads its method, which no visitor should wait for.
    check([{"case_id": "1", "criterion": "warm-up", "passed": True}])

    token = secrets.token_urlsafe()
    pages = Pages(__package__, form_token=token, folder=str(store.folder.resolve()))
    script = files(__package__).joinpath("keys.js").read_bytes()
    app = new_server(dependencies=[Depends(require_form_token)])
    app.state.bench = Bench(store, policy, pages, token)
    for section in (runs, results, judges):
        app.include_router(section.router)
    app.add_middleware(LocalOnly)
    app.add_middleware(SecurityHeaders)

    @app.get("/")
    def home() -> Response:
        return RedirectResponse("/runs")

    @app.get("/health")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/keys.js")
    def keys() -> Response:
        return Response(script, media_type="text/javascript")

    def error_page(request: Request, error: Exception) -> Response:
        status, message = _explain(request, error)
        return pages.show("error.html", status, title=HTTPStatus(status).phrase, message=message)

    for kind in (OloproofError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, error_page)
    return app


def _explain(request: Request, error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        message = "There is no such page." if error.status_code == 404 else error.detail
        return error.status_code, message
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        return 400, f"{quoted(str(fault['loc'][1]))}: {fault['msg']}. Go back and correct it."
    if isinstance(error, InputError):
        return 404 if request.method == "GET" else 400, str(error)
    return 500, str(error)
