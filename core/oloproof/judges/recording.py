"""Turns a filled sheet into entries for the labels file."""

import math
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise
from typing import Any

from oloproof.judges.draw import Draw
from oloproof.judges.entries import Correction, Drawn, Entry, Label
from oloproof.judges.labelled import LabelledDraw
from oloproof.judges.labels import Labels
from oloproof.judges.sheet import Answers
from oloproof.judges.sizes import sizes_for
from oloproof.models import Model
from oloproof.scores.instrument import Instrument


class Receipt(Model):
    """What an import changed. `labelled` counts all of the draw's labels, the earlier ones too."""

    run: str
    instrument: Instrument
    balanced: bool
    added: int
    corrected: int
    unchanged: int
    blank: int
    labelled: int


def record(
    draw: Draw, answers: Answers, labels: Labels, time: datetime
) -> tuple[list[Entry], Receipt]:
    """Return the entries to append. A blank never takes a label back, and a repeat adds nothing."""
    evaluator = draw.instrument.id
    before = labels.draws(evaluator, draw.kind).get(draw.run.id)
    standing = before.latest if before else {}
    new = list(_changes(draw, answers, standing, time))
    after = LabelledDraw([*_parts(draw, 1), *standing.values(), *new])
    # Under group_by, a skipped case must still be known as the first of its group.
    drawn = _parts(draw, max(after.reach, after.size or 1))
    held = set(labels.of_kind(Drawn, evaluator))
    corrected = sum(isinstance(label, Correction) for label in new)
    receipt = Receipt(
        run=draw.run.id,
        instrument=draw.instrument,
        balanced=draw.kind == "balanced",
        added=len(new) - corrected,
        corrected=corrected,
        unchanged=answers.frame.height - len(new),
        blank=answers.blank,
        labelled=len(after.latest),
    )
    return [*(part for part in drawn if part not in held), *new], receipt


def _changes(
    draw: Draw, answers: Answers, standing: dict[int, Label], time: datetime
) -> Iterator[Label]:
    frame = answers.frame.sort("position")
    positions = frame["position"].to_list()
    facts = zip(draw.cases_at(positions), draw.values_at(positions).tolist(), strict=True)
    for (position, person, by), (case_id, judge) in zip(frame.iter_rows(), facts, strict=True):
        fields: dict[str, Any] = {
            "evaluator": draw.instrument.id,
            "run": draw.run.id,
            "draw": draw.kind,
            "position": position,
            "case_id": case_id,
            "judge": None if math.isnan(judge) else judge,
            "person": person,
            "sampled": answers.sampled,
            "by": by,
            "time": time,
        }
        if position not in standing:
            yield Label(**fields)
        elif standing[position].person != person:
            yield Correction(**fields, was=standing[position].person)


def _parts(draw: Draw, cases: int) -> list[Drawn]:
    """List the draw's first `cases` in fixed parts, so that two branches write the same lines."""
    return [
        Drawn(
            evaluator=draw.instrument.id,
            run=draw.run.id,
            draw=draw.kind,
            instrument=draw.instrument,
            fingerprint=draw.fingerprint,
            total=len(draw),
            start=start,
            cases=tuple(draw.cases_at(range(start, end))),
        )
        for start, end in pairwise([0, *sizes_for(len(draw))])
        if start < cases
    ]
