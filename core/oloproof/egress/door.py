"""The one way to a sink. Whatever a sink is given has passed the egress policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from oloproof.documents import Lines, relative_to, validated
from oloproof.dossier import Dossier
from oloproof.egress.derive import derive
from oloproof.egress.rules import EgressPolicy
from oloproof.errors import OloproofError, PluginError, quoted
from oloproof.hookspecs import Sink
from oloproof.plugins import installed_plugins
from oloproof.store.store import Store

KEY_FILE = "egress.key"


@dataclass(frozen=True)
class Cleared(Dossier):
    """A result that may leave. `local_ids` gives each run's ID as the local store knows it."""

    local_ids: Mapping[str, str] = field(default_factory=dict)


class Delivery:
    """A sink with its options, and a destination that the egress policy allows.

    Making one checks all that can be checked before there is a result. Paths among the options
    are relative to `folder`.
    """

    def __init__(
        self,
        sink: str | Sink,
        options: Mapping[str, Any],
        *,
        store: Store | None = None,
        folder: Path = Path(),
        lines: Lines | None = None,
    ) -> None:
        self.sink = installed_plugins().sinks[sink] if isinstance(sink, str) else sink
        checked = validated(self.sink.options, dict(options), lines or Lines(self.sink.name))
        self.options = relative_to(folder, checked)
        self._store = store or Store.at()
        self.egress = EgressPolicy.find(folder, self._store.folder.parent)
        self.destination = self.sink.destination(self.options)
        self.egress.require_allowed(self.destination)

    def clear(self, dossier: Dossier) -> Cleared:
        """Return exactly what `send` would give the sink."""
        if self.egress.case_ids == "hashed":
            self._store.create()
        derived, local_ids = derive(dossier, self.egress, self._store.folder / KEY_FILE)
        return Cleared(derived.record, derived.runs, derived.labels, local_ids)

    def send(self, dossier: Dossier) -> str | None:
        """Clear a result and hand it over. Returns the sink's sentence for the user, if any."""
        cleared = self.clear(dossier)
        try:
            return self.sink.send(cleared, self.options)
        except OloproofError:
            raise
        except Exception as error:
            raise PluginError.from_crash(f"The sink {quoted(self.sink.name)}", error) from error
