"""The ways to get a run: from a file, Python values, events or an installed source."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from oloproof.documents import Lines, relative_to, validated
from oloproof.errors import InputError, OloproofError, PluginError, printable, quoted, suggest
from oloproof.events import Event
from oloproof.files import is_file, name_of
from oloproof.hookspecs import ScoreSource
from oloproof.plugins import installed_plugins
from oloproof.scores.build import build_run
from oloproof.scores.file_source import SOURCE as FILE_SOURCE
from oloproof.scores.options import CommonOptions
from oloproof.scores.rows import COLUMNS
from oloproof.scores.run import Run
from oloproof.scores.stream import OnProgress
from oloproof.tables.frames import table_of
from oloproof.tables.read import read_table


def read_scores(scores: Any, *, name: str | None = None, **options: Any) -> Run:
    """Read a scores file, a Polars or pandas frame, or rows that are dictionaries.

    `options` are those that every source takes, such as `scale=(0, 1)`.
    """
    if isinstance(scores, Run):
        return replace(scores, name=name or scores.name)
    if is_file(scores):
        table = read_table(scores, COLUMNS)
        name = name or Path(name_of(scores)).stem
    else:
        table = table_of(scores, name or "the scores", COLUMNS)
    common = validated(CommonOptions, options, Lines("read_scores"))
    return replace(build_run(table, table.name, common), name=name)


def run_from_events(events: Iterable[Event], *, name: str, **options: Any) -> Run:
    """Make a run of events, as if a source had yielded them."""
    common = validated(CommonOptions, options, Lines(name))
    return replace(build_run(events, printable(name), common), name=name)


def read_source(
    source: str | ScoreSource, /, *, on_progress: OnProgress = None, **options: Any
) -> Run:
    """Read a tool's scores. `options` are the source's own, and those that every source takes."""
    if isinstance(source, str):
        source = installed_plugins().sources[source]
    return Fetch(source, options, Lines(source.name)).run(on_progress)


class Fetch:
    """A source with its options checked, ready to be read. Paths are relative to `folder`."""

    def __init__(
        self, source: ScoreSource, options: Mapping[str, Any], lines: Lines, folder: Path = Path()
    ) -> None:
        self.source = source
        own, common = source.options.model_fields, CommonOptions.model_fields
        for key in options:
            if key not in own and key not in common:
                advice = suggest(key, [*own, *common])
                raise InputError(f"{lines.at(key)}: unknown option {quoted(key)}. {advice}")
        self.options = relative_to(folder, validated(source.options, _only(options, own), lines))
        self.common = validated(CommonOptions, _only(options, common), lines)

    @property
    def subject(self) -> object:
        """What is read, such as a file or an experiment's name."""
        field = subject_of(self.source)
        return (getattr(self.options, field) if field else None) or self.source.name

    def run(self, on_progress: OnProgress = None) -> Run:
        subject = self.subject
        try:
            given = self.source.read(self.options)
            run = build_run(given, printable(str(subject)), self.common, on_progress)
        except OloproofError, MemoryError:
            raise
        except RecursionError:
            raise InputError(f"{printable(str(subject))}: nested too deeply to read.") from None
        except Exception as error:
            raise PluginError.from_crash(f"The source {quoted(self.source.name)}", error) from error
        name = subject.stem if isinstance(subject, Path) else str(subject)
        return replace(
            run,
            name=(run.execution and run.execution.name) or name,
            tool=None if self.source is FILE_SOURCE else self.source.name,
        )


def subject_of(source: ScoreSource) -> str | None:
    """Name the option that tells a baseline from a candidate."""
    return source.subject or next(iter(source.arguments or source.options.model_fields), None)


def _only(options: Mapping[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}
