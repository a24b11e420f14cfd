"""Turns a source's options model into command-line parameters."""

import inspect
from collections.abc import Callable, Collection, Iterator
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from oloproof.cli.console import new_app
from oloproof.errors import PluginError, quoted
from oloproof.hookspecs import ScoreSource
from oloproof.scores.options import CommonOptions


def source_app(
    command: Callable[..., None],
    source: ScoreSource,
    positional: Collection[str] = (),
    without: Collection[str | None] = (),
) -> typer.Typer:
    """Make an app of `command(source, options, ...)`, with a parameter for each option."""
    fields = source.options.model_fields | CommonOptions.model_fields
    fields = {name: field for name, field in fields.items() if name not in (*without, "criteria")}
    own = list(inspect.signature(command).parameters.values())[2:]
    if clash := fields.keys() & {parameter.name for parameter in own}:
        raise PluginError(
            f"The source {quoted(source.name)} has an option {quoted(min(clash))}, which the "
            "command needs for itself. Ask its author to rename it."
        )

    def call(**values: Any) -> None:
        given = {name: values.pop(name) for name in fields}
        command(source, {k: v for k, v in given.items() if v not in (None, [])}, **values)

    arguments = [_argument(name, fields[name]) for name in positional]
    flags = _flags({name: field for name, field in fields.items() if name not in positional})
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*arguments, *own, *flags)]
    vars(call)["__signature__"] = inspect.Signature(parameters)
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    app = new_app()
    app.command(help=inspect.getdoc(command))(call)
    return app


def _argument(name: str, field: FieldInfo) -> inspect.Parameter:
    annotation = Annotated[str, typer.Argument(metavar=name.upper(), help=field.description)]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=annotation)


def _flags(fields: dict[str, FieldInfo]) -> Iterator[inspect.Parameter]:
    for name, field in fields.items():
        flag, kind = f"--{name.replace('_', '-')}", _flag_type(field.annotation)
        if kind is bool and field.default is True:
            flag += f"/--no-{flag[2:]}"
        metavar = (
            None if get_origin(kind) is Literal else "LOW HIGH" if name == "scale" else name.upper()
        )
        option = typer.Option(flag, help=field.description, metavar=metavar, show_default=False)
        yield inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if field.is_required() else None,
            annotation=Annotated[kind | None, option],
        )


def _flag_type(annotation: Any) -> Any:
    """Give the shape of a flag. Its text is left for the options model to convert."""
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        return _flag_type(parts[0])
    if origin is tuple and ... not in parts:
        return annotation
    if origin in (tuple, list, set, frozenset):
        return list[str]
    return annotation if annotation is bool or origin is Literal else str
