"""Works out each scorer's judge and version from a log's header."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from oloproof import digest_of
from oloproof_inspect.log_file import Results, Spec

_GRADERS = {"model_graded_qa", "model_graded_fact"}
_MODEL_FREE = {"answer", "choice", "exact", "f1", "includes", "match", "math", "pattern"}


class Instrument(NamedTuple):
    judge: str | None = None
    version: str | None = None


def instruments_of(spec: Spec, results: Results | None) -> dict[str, Instrument]:
    """Map each scorer, by the name that its scores go under, to what defines it."""
    return {
        name: _instrument(function, options or {}, spec)
        for name, function, options in _scorers(spec, results)
    }


def _scorers(
    spec: Spec, results: Results | None
) -> Iterator[tuple[str, str, dict[str, Any] | None]]:
    if spec.scorers is None:  # Older logs list scorers only among their results.
        for result in results.scores if results else ():
            yield result.scorer, result.scorer, result.params
        return
    taken: set[str] = set()
    for scorer in spec.scorers:
        function = scorer.name.rpartition("/")[2]
        # A scorer used twice goes by `match`, then `match1`.
        spellings = (f"{function}{number or ''}" for number in count())
        name = scorer.score_name or next(name for name in spellings if name not in taken)
        taken.add(name)
        yield name, function, scorer.options


def _instrument(function: str, options: dict[str, Any], spec: Spec) -> Instrument:
    panel = list(_models(function, options, spec))
    names = [model.get("model") if isinstance(model, dict) else model for model in panel]
    judge = ", ".join(name for name in names if isinstance(name, str))
    settings = {key: value for key, value in options.items() if key != "model"}
    if configs := [m["config"] for m in panel if isinstance(m, dict) and m.get("config")]:
        settings["model"] = configs
    return Instrument(judge or None, f"options {digest_of(settings)[:12]}" if settings else None)


def _models(function: str, options: dict[str, Any], spec: Spec) -> Iterator[Any]:
    """Give the models that a scorer asks, or that the scorers it combines ask."""
    inner = [
        each
        for value in options.values()
        for each in _listed(value)
        if isinstance(each, dict) and each.get("type") == "scorer"
    ]
    for scorer in inner:
        if isinstance(params := scorer.get("params"), dict):
            yield from _models(str(scorer.get("name")).rpartition("/")[2], params, spec)
    model = options.get("model")
    if model is None and not inner and function not in _MODEL_FREE:
        role = options.get("model_role", "grader")
        role = role.get("name") if isinstance(role, dict) else role
        model = (spec.model_roles or {}).get(str(role))
    if model is None and function in _GRADERS:
        model = spec.model  # With no grader named, the model marks its own answers.
    yield from _listed(model)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
