"""The check for sinks."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from oloproof.api import check, compare, select
from oloproof.dossier import Dossier
from oloproof.egress.door import Delivery
from oloproof.errors import InputError
from oloproof.hookspecs import (
    Sink,
)
from oloproof.plugins import installed_plugins
from oloproof.scores.read import read_scores
from oloproof.store.store import Store
from oloproof.testing.contract import (
    as_breach,
    check_options,
    check_private,
    offered,
    quiet,
    require,
)


def check_sink(sink: str | Sink, /, *, private: Iterable[str] = (), **options: Any) -> None:
    """Send a sink each kind of result twice: a run's, a comparison's and a selection's.

    It may refuse a kind with InputError, but not all three. `private` lists text, such as a
    token, that its destination and messages must not show.
    """
    sink = offered(installed_plugins().sinks, sink)
    check_options(sink.options, reserved=("sink",))
    messages: list[object] = []
    with TemporaryDirectory() as folder, as_breach(), quiet() as errors:
        delivery = Delivery(sink, options, store=Store.at(Path(folder, ".oloproof")))
        for dossier in _each_kind_of_result():
            with suppress(InputError):
                messages += [delivery.send(dossier), delivery.send(dossier)]
    require(messages, "The sink refused every kind of result.")
    for message in messages:
        require(isinstance(message, str | None), "`send` must return a sentence, or None.")
    if isinstance(delivery.destination, Path):
        require(delivery.destination.exists(), "Nothing was written at the sink's destination.")
    check_private(private, [delivery.destination, *messages, errors.getvalue()])


def _each_kind_of_result() -> list[Dossier]:
    """Make results with what trips a sink up: markup in an ID, and a metric with no estimate."""
    runs = tuple(
        read_scores(
            [{"case_id": f"<é&{n}>", "criterion": "ok", "passed": n < passes} for n in range(50)]
            + [{"case_id": "<é&0>", "criterion": "unscored", "passed": None}],
            name=name,
        )
        for name, passes in (("after", 48), ("before", 40))
    )
    after, before = runs
    rules = [{"id": "good-enough", "metric": "ok", "min": 0.75}]
    policy = {"version": 1, "metrics": {"ok": {"measured": True}}, "rules": rules}
    objective = {"metric": "ok", "direction": "maximize"}
    return [
        Dossier(check(after), (after,)),
        Dossier(compare(before, after, policy), (before, after)),
        Dossier(select({"after": after, "before": before}, objective, policy), runs),
    ]
