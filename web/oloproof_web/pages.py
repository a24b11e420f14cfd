"""Turns a server's templates into responses."""

from typing import Any

from starlette.responses import HTMLResponse

from oloproof_html.environment import new_environment


class Pages:
    """A package's templates, compiled at start-up so that no visitor waits for it."""

    def __init__(self, package: str, **everywhere: Any) -> None:
        self._environment = new_environment(package)
        self._environment.globals.update(everywhere)
        for name in self._environment.list_templates():
            self._environment.get_template(name)

    def show(self, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
        return HTMLResponse(self._environment.get_template(template).render(values), status)
