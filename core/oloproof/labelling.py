"""Checks judges against people's labels. The CLI and the workbench both work through here."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from oloproof.api import AnyPolicy
from oloproof.errors import InputError, quoted, suggest
from oloproof.files import is_file
from oloproof.judges.draw import Draw, Token
from oloproof.judges.entries import Retirement, SignOff
from oloproof.judges.labels import Labels
from oloproof.judges.recording import Receipt, record
from oloproof.judges.sheet import (
    COLUMNS,
    NAME_LIMIT,
    Answers,
    Sheet,
    read_elsewhere,
    read_sample,
    sheet_of,
)
from oloproof.judges.sizes import FIRST_SIZE
from oloproof.judges.standing import Standing, standing_of
from oloproof.policy.judged import requirements_of
from oloproof.policy.model import Policy, read_policy
from oloproof.render.judges import SIGNER_TO_FILL_IN, judge_lines
from oloproof.scores.instrument import Instrument
from oloproof.scores.run import Run
from oloproof.store.labels_file import appending
from oloproof.store.store import Store
from oloproof.tables.frames import table_of
from oloproof.tables.read import read_table
from oloproof.tables.table import Table
from oloproof.tables.write import write_table


class JudgeReport(Standing):
    """An evaluator's standing, and the newest stored run that has it. It prints as the CLI does."""

    instrument: Instrument
    run: str | None

    def __str__(self) -> str:
        return "\n".join(judge_lines(self, self.instrument))


class _Known(NamedTuple):
    instrument: Instrument
    run: str | None = None
    is_measured: bool = False


class Labelling:
    """The labels file beside a store, and the work that fills it.

    A run is a `Run`, or a stored one's ID, prefix or name. An evaluator is named by its ID, a
    unique prefix, or its criterion, which means the newest evaluator of that criterion.
    """

    def __init__(self, store: Store | str | os.PathLike[str] | None = None) -> None:
        self.store = store if isinstance(store, Store) else Store.at(store)

    @property
    def labels(self) -> Labels:
        """What to pass as `labels=` to `check`, `compare` and `select`."""
        return self.store.labels()

    def sample(
        self, run: Run | str, criterion: str, size: int = FIRST_SIZE, *, balanced: bool = False
    ) -> Sheet:
        """Return the first `size` cases of the blind draw, or all of the balanced draw."""
        draw = Draw(self._run(run), criterion, "balanced" if balanced else "random")
        return sheet_of(draw, size, self.labels)

    def export(
        self,
        run: Run | str,
        criterion: str,
        out: str | os.PathLike[str],
        size: int = FIRST_SIZE,
        *,
        balanced: bool = False,
        unlabelled: bool = False,
    ) -> Sheet:
        """Write a sample to a new file, with all its cases or just the `unlabelled` ones."""
        sheet = self.sample(run, criterion, size, balanced=balanced)
        if unlabelled:
            rows = tuple(row for row in sheet.rows if row.label is None)
            if not rows:
                raise InputError("Every case of this sample is labelled. Ask for a larger one.")
            sheet = sheet.model_copy(update={"rows": rows})
        write_table(sheet.frame(), Path(out), overwrite=False)
        return sheet

    def import_labels(
        self, labels: Any, run: Run | str | None = None, criterion: str | None = None
    ) -> Receipt:
        """Record the labels of a file, rows or a data frame: all of them, or none.

        Labels made elsewhere have a `case_id` and no `row`, and need `run` and `criterion`.
        """
        if is_file(labels):
            table = read_table(labels, COLUMNS)
        else:
            table = table_of(labels, "the labels", COLUMNS)
        draw, answers = self._read(table, None if run is None else self._run(run), criterion)
        with appending(self.store) as job:
            entries, receipt = record(draw, answers, job.labels, job.time)
            job.new.extend(entries)
        return receipt

    def record(self, row: str, value: bool | float, by: str | None = None) -> Receipt:
        """Record one label: a verdict or a score, for a `row` token of a sample."""
        column = "passed" if isinstance(value, bool) else "score"
        return self.import_labels([{"row": row, column: value, "labelled_by": by}])

    def evaluators(self, policy: AnyPolicy | None = None) -> list[JudgeReport]:
        """Report on every evaluator that is stored or labelled, those of the newest run first."""
        labels, rules = self.labels, _policy(policy)
        return [_report(known, labels, rules) for known in self._known(labels)]

    def evaluator(self, evaluator: str, policy: AnyPolicy | None = None) -> JudgeReport:
        """Report on one evaluator, without signing."""
        labels = self.labels
        return _report(self._matching(evaluator, labels)[0], labels, _policy(policy))

    def validate(self, evaluator: str, *, by: str, policy: AnyPolicy | None = None) -> JudgeReport:
        """Check an evaluator against its labels, and record who has seen the checks."""
        by, rules = _signer(by), _policy(policy)
        with appending(self.store) as job:
            known = self._matching(evaluator, job.labels)[0]
            found = _report(known, job.labels, rules)
            job.new.extend(
                SignOff(evaluator=found.evaluator, run=a.run, passed=a.passes, by=by, time=job.time)
                for a in found.audits
                if a.findings
            )
        return _report(known, job.labels.plus(job.new), rules)

    def retire(self, evaluator: str, *, by: str) -> JudgeReport:
        """Stop relying on an evaluator, for good."""
        by = _signer(by)
        with appending(self.store) as job:
            known, *others = self._matching(evaluator, job.labels)
            if others:
                raise InputError(
                    f"{quoted(evaluator)} has had several evaluators, and retiring is final. "
                    "Give the ID that `oloproof evaluators list` shows."
                )
            instrument = known.instrument
            if not job.labels.of_kind(Retirement, instrument.id):
                job.new.append(
                    Retirement(evaluator=instrument.id, instrument=instrument, by=by, time=job.time)
                )
        return _report(known, job.labels.plus(job.new), None)

    def _run(self, run: Run | str) -> Run:
        return run if isinstance(run, Run) else self.store.load(run)

    def _read(self, table: Table, run: Run | None, criterion: str | None) -> tuple[Draw, Answers]:
        if "row" in table.frame:
            return read_sample(table, lambda token: self._draw_of(token, run, criterion))
        if run is None or criterion is None:
            raise InputError(
                f"{table.name}: there is no row column to say which sample this is. For labels "
                "made elsewhere, give --run and --criterion."
            )
        draw = Draw(run, criterion)
        return draw, read_elsewhere(table, draw)

    def _draw_of(self, token: Token, run: Run | None, criterion: str | None) -> Draw | str:
        if run:
            runs = {run.id: tuple(run.instruments.values())}
        else:
            runs = {entry.id: entry.instruments for entry in self.store.runs()}
        for run_id, instruments in runs.items():
            if found := token.draw_in(run_id, instruments):
                if criterion not in (None, found[0]):
                    return f"this is a sample of {quoted(found[0])}. Leave --criterion out."
                return Draw(run or self.store.load(run_id), *found)
        if run:
            return f"this sample is from another run than {run.label}. Leave --run out."
        return (
            f"this sample is from a run that is not in the store ({token.run}…). Import that "
            "run's scores first, or name its store with --store."
        )

    def _known(self, labels: Labels) -> list[_Known]:
        known: dict[str, _Known] = {}
        for entry in self._stored():
            known.setdefault(entry.instrument.id, entry)
        for evaluator, instrument in reversed(labels.instruments.items()):
            known.setdefault(evaluator, _Known(instrument))
        return list(known.values())

    def _stored(self) -> Iterator[_Known]:
        for entry in self.store.runs():
            measured = entry.execution.measured if entry.execution else ()
            yield from (_Known(i, entry.id, i.criterion in measured) for i in entry.instruments)

    def _matching(self, reference: str, labels: Labels) -> list[_Known]:
        known = self._known(labels)
        if named := [k for k in known if reference in (k.instrument.id, k.instrument.criterion)]:
            return named
        digits = reference.removeprefix("ev_")
        by_prefix = [k for k in known if digits and k.instrument.id.startswith(f"ev_{digits}")]
        if len(by_prefix) > 1:
            raise InputError(f"Several IDs start with {quoted(reference)}. Give more of it.")
        if not by_prefix:
            advice = suggest(reference, dict.fromkeys(k.instrument.criterion for k in known))
            raise InputError(f"No evaluator is called {quoted(reference)}. {advice}")
        return by_prefix


def _policy(policy: AnyPolicy | None) -> Policy | None:
    return None if policy is None else read_policy(policy)


def _signer(by: str) -> str:
    name = by.strip()
    if name == SIGNER_TO_FILL_IN:
        raise InputError(f"Put your own name in place of {name}: the sign-off records it.")
    if not (0 < len(name) <= NAME_LIMIT and name.isprintable()):
        raise InputError(f"Say who signs, in one line of up to {NAME_LIMIT} characters.")
    return name


def _report(known: _Known, labels: Labels, policy: Policy | None) -> JudgeReport:
    instrument = known.instrument
    is_declared = policy is not None and policy.settings(instrument.criterion).measured
    standing = standing_of(
        instrument, labels, requirements_of(policy), is_measured=known.is_measured or is_declared
    )
    return JudgeReport.model_construct(**dict(standing), instrument=instrument, run=known.run)
