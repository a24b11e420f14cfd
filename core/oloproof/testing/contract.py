"""What is asked of every kind of plugin."""

import io
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

from pydantic import BaseModel

from oloproof.errors import PluginError
from oloproof.plugins import AnyOffer, Registry

_LIST_LIBRARIES = """
import importlib, sys
import oloproof
class Options(oloproof.Model): field: int = 0
Options(), oloproof.hookimpl
before = set(sys.modules)
importlib.import_module(sys.argv[1])
print(*{name.partition(".")[0] for name in sys.modules.keys() - before if name[0] != "_"} - before)
"""


class ConformanceError(AssertionError):
    """A plugin broke its contract. The message says which part."""


def require(holds: object, breach: str) -> None:
    if not holds:
        raise ConformanceError(breach)


@contextmanager
def as_breach() -> Iterator[None]:
    """Report what the core itself refuses from a plugin as a breach like any other."""
    try:
        yield
    except PluginError as error:
        raise ConformanceError(str(error)) from error


@contextmanager
def quiet() -> Iterator[io.StringIO]:
    """Refuse writing to standard output, and give what is written to standard error."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        yield errors
    require(not output.getvalue(), "The plugin printed, which would corrupt `--json` output.")


def offered[Offer: AnyOffer](registry: Registry[Offer], offer: str | Offer) -> Offer:
    """Look a name up, and check that its plugin costs other commands nothing to load."""
    if not isinstance(offer, str):
        return offer
    found = registry[offer]
    module = registry.offers[offer][0][0].module
    listing = subprocess.check_output([sys.executable, "-c", _LIST_LIBRARIES, module], text=True)
    libraries = set(listing.split()) - sys.stdlib_module_names - {module.partition(".")[0]}
    require(not libraries, f"Every command would load {sorted(libraries)}. Import them on use.")
    return found


def check_options(options: type[BaseModel], reserved: Iterable[str]) -> None:
    strict = options.model_config.get("extra") == "forbid"
    require(strict, "A misspelt option would be ignored. Subclass `oloproof.Model`.")
    for name, field in options.model_fields.items():
        require(field.description, f"The option `{name}` needs a `Field(description=...)`.")
        require(name not in reserved, f"The option name `{name}` is the core's. Choose another.")


def check_private(private: Iterable[str], shown: Iterable[object]) -> None:
    everything = "\n".join(map(str, shown))
    for text in [private] if isinstance(private, str) else private:
        require(text not in everything, f"{text!r} is private, but was kept or shown.")
