"""The Jinja environment that the report and both servers render with."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from oloproof import printable, render
from oloproof_html import charts, excerpts

STYLESHEET = files(__package__).joinpath("oloproof.css").read_text(encoding="utf-8")
_STYLE_HASH = base64.b64encode(hashlib.sha256(STYLESHEET.encode()).digest()).decode()

# A page may use its own stylesheet and icon, and can fetch or run nothing.
CONTENT_POLICY = (
    f"default-src 'none'; style-src 'sha256-{_STYLE_HASH}'; img-src data:; base-uri 'none'"
)


def new_environment(*packages: str) -> Environment:
    """Load our templates, under `oloproof/`, and those in each package's `templates` folder."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "oloproof_html")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        render=render, charts=charts, excerpts=excerpts, stylesheet=Markup(STYLESHEET)
    )
    environment.filters.update(
        printable=printable, thousands="{:,}".format, percent="{:.2%}".format
    )
    return environment
