"""The body of a push: a line that gives the format, a JSON manifest, and then scores files."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import Annotated, BinaryIO, Self

from pydantic import Field, ValidationError, model_validator

from oloproof import (
    Cleared,
    Dossier,
    Execution,
    InputError,
    Model,
    Report,
    Selection,
    quoted,
    scores_frame,
)

FORMAT = 1
MANIFEST_LIMIT = 16 * 2**20
RUNS_LIMIT = 1000

RunId = Annotated[str, Field(pattern=r"^run_[0-9a-f]{32}$")]
_FIRST_LINE = re.compile(rb"oloproof-push ([0-9]{1,4}) ([0-9]{1,12})\n")


class PushedRun(Model):
    """A run that a result names, with what the developer reports of how it came about."""

    id: RunId
    local_id: RunId
    name: str | None
    tool: str | None
    execution: Execution | None

    @property
    def is_derived(self) -> bool:
        return self.id != self.local_id

    @model_validator(mode="after")
    def _check_execution(self) -> Self:
        look = self.execution.look if self.execution else None
        # A share above one would lower the level below what the policy asks.
        if look and not (0 < look.share <= 1 and look.cases_left >= 0):
            raise ValueError("early stopping cannot have ended so")
        return self


class Manifest(Model):
    """A report or a selection, and its runs in its order.

    `scores` gives the length of each scores file that follows. The project must hold any other.
    """

    report: Report | None = None
    selection: Selection | None = None
    runs: tuple[PushedRun, ...] = Field(min_length=1, max_length=RUNS_LIMIT)
    labels: str = ""
    new_policy: bool = False
    scores: dict[RunId, Annotated[int, Field(gt=0)]] = Field(default_factory=dict)

    @property
    def candidates(self) -> tuple[PushedRun, ...]:
        """The runs that were decided on: all but a comparison's baseline."""
        return self.runs[-1:] if self.selection is None else self.runs

    @property
    def record(self) -> Report | Selection:
        record = self.selection if self.report is None else self.report
        assert record is not None
        return record

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        if (self.report is None) == (self.selection is None):
            raise ValueError("a push holds one result")
        named = min(len(self.runs), 2) if self.selection is None else len(self.selection.candidates)
        if named != len(self.runs) or self.scores.keys() - {run.id for run in self.runs}:
            raise ValueError("the runs are not those that the result names")
        return self


class Offer(Model):
    """The runs that a push is about to name."""

    runs: tuple[RunId, ...] = Field(max_length=RUNS_LIMIT)


class Holdings(Model):
    """Those of the offered runs that the project holds, and the most bytes that it takes."""

    runs: tuple[RunId, ...]
    limit: int


class Receipt(Model):
    """What the workspace keeps, where it shows it, and whether it lacked it before."""

    id: str
    url: str
    new: bool


class Refusal(Model):
    """Why the workspace said no."""

    error: str


def manifest_of(dossier: Dossier, local_ids: Mapping[str, str]) -> Manifest:
    """Describe a result with all that makes it again but the scores."""
    record = dossier.record
    return Manifest(
        report=record if isinstance(record, Report) else None,
        selection=record if isinstance(record, Selection) else None,
        runs=tuple(
            PushedRun(
                id=run.id,
                local_id=local_ids[run.id],
                name=run.name,
                tool=run.tool,
                execution=run.execution,
            )
            for run in dossier.runs
        ),
        labels=dossier.labels.text(),
    )


def pack(cleared: Cleared, *, held: Collection[str] = (), new_policy: bool = False) -> list[bytes]:
    """Return the parts of a body, less the scores of the runs that the project already holds."""
    unheld = {run.id: run for run in cleared.runs if run.id not in held}
    files = {
        run_id: scores_frame(run).write_csv(quote_style="non_numeric").encode()
        for run_id, run in unheld.items()
    }
    sizes = {run_id: len(file) for run_id, file in files.items()}
    manifest = manifest_of(cleared, cleared.local_ids).model_copy(
        update={"scores": sizes, "new_policy": new_policy}
    )
    text = f"{manifest.model_dump_json(indent=1)}\n".encode()
    return [b"oloproof-push %d %d\n" % (FORMAT, len(text)), text, *files.values()]


def read_manifest(body: BinaryIO) -> Manifest:
    """Read the start of a body, and leave it at the first scores file."""
    first = _FIRST_LINE.fullmatch(body.readline(64))
    if first is None:
        raise InputError("This is not a push. Send it with `oloproof push`.")
    if int(first[1]) != FORMAT:
        raise InputError(
            f"The push is in format {int(first[1])}, and this workspace reads format {FORMAT}. "
            "Use the same release of Oloproof on both sides."
        )
    if int(first[2]) > MANIFEST_LIMIT:
        raise InputError(f"The result and its labels are over {MANIFEST_LIMIT >> 20} MiB.")
    try:
        return Manifest.model_validate_json(body.read(int(first[2])))
    except ValidationError as error:
        fault = error.errors()[0]
        place = quoted(".".join(map(str, fault["loc"])) or "manifest")
        raise InputError(
            f"The push cannot be read at {place}: {fault['msg'][:200].rstrip('.')}. "
            "Use the same release of Oloproof on both sides."
        ) from None


def read_files(body: BinaryIO, manifest: Manifest) -> Iterator[tuple[str, bytes]]:
    """Give each scores file that follows the manifest, with the run ID claimed for it."""
    start = body.tell()
    if body.seek(0, 2) - start != sum(manifest.scores.values()):
        raise InputError("The push is not as long as its manifest says. Push it again.")
    body.seek(start)
    for run_id, size in manifest.scores.items():
        yield run_id, body.read(size)
