"""The lines of the labels file. Each stands alone, so order and repeats make no difference."""

from datetime import datetime
from typing import Annotated, Literal

import msgspec

from oloproof.scores.instrument import Instrument

FORMAT = 1

DrawKind = Literal["random", "balanced"]
Position = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]
Time = Annotated[datetime, msgspec.Meta(tz=True)]


class _Entry(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    evaluator: str


class Drawn(_Entry, frozen=True, kw_only=True, tag="draw"):
    """The cases of a draw from position `start` on, labelled or not, with no verdicts.

    `fingerprint` is the same wherever a criterion has the same verdicts on the same cases.
    """

    run: str
    draw: DrawKind
    instrument: Instrument
    fingerprint: str
    total: Position
    start: Position
    cases: tuple[str, ...]


class Label(_Entry, frozen=True, kw_only=True, tag="label"):
    """A person's value for one case, and the judge's. `sampled` is false if made elsewhere."""

    run: str
    draw: DrawKind
    position: Position
    case_id: str
    judge: float | None
    person: float
    sampled: bool
    by: str | None
    time: Time


class Correction(Label, frozen=True, kw_only=True, tag="correction"):
    """A label that replaces an earlier one."""

    was: float


class SignOff(_Entry, frozen=True, kw_only=True, tag="sign_off"):
    """Someone has seen the checks on a run's labels, and whether they `passed` at that time."""

    run: str
    passed: bool
    by: str
    time: Time


class Retirement(_Entry, frozen=True, kw_only=True, tag="retirement"):
    """An evaluator is never to be relied on again."""

    instrument: Instrument
    by: str
    time: Time


Entry = Drawn | Label | Correction | SignOff | Retirement

decode_entry = msgspec.json.Decoder(Entry).decode
encode_entry = msgspec.json.Encoder().encode
