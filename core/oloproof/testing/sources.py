"""The check for score sources."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from oloproof.hookspecs import (
    ScoreSource,
)
from oloproof.plugins import installed_plugins
from oloproof.scores.file_source import scores_frame, write_scores
from oloproof.scores.options import CommonOptions
from oloproof.scores.read import read_scores, read_source
from oloproof.scores.run import Run
from oloproof.testing.contract import (
    as_breach,
    check_options,
    check_private,
    offered,
    quiet,
    require,
)


def check_source(
    source: str | ScoreSource, /, *, private: Iterable[str] = (), **options: Any
) -> Run:
    """Read a source twice with these options, check it, and return the run.

    `private` lists text planted in the tool's inputs, outputs, reasons or key. None of it may
    reach the run or the terminal.
    """
    source = offered(installed_plugins().sources, source)
    check_options(source.options, reserved=CommonOptions.model_fields)
    for name in (*source.arguments, *filter(None, [source.subject])):
        require(name in source.options.model_fields, f"`{name}` is named, but is not an option.")

    with as_breach(), quiet() as errors:
        run, again = (read_source(source, **options) for _ in range(2))
    require(run.id == again.id, "Reading the same results twice gave two different runs.")
    with TemporaryDirectory() as folder:
        write_scores(run, Path(folder, "scores.csv"))
        written = read_scores(Path(folder, "scores.csv"))
    require(written.id == run.id, "The run is not the same after a trip through a scores file.")

    cells = (cell for row in scores_frame(run).iter_rows() for cell in row)
    check_private(private, [*cells, *run.notes, errors.getvalue()])
    return run
