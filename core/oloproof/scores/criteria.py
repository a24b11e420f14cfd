"""Settles each criterion's instrument from its rows, its source's facts and the user's options."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import polars as pl

from oloproof.errors import InputError, quoted
from oloproof.events import Criterion
from oloproof.scores.instrument import LOWER_IS_BETTER, Instrument, Scale, describe
from oloproof.scores.options import SCALE_LIMIT, CommonOptions, CriterionOptions, is_scale
from oloproof.tables.table import LINE, Faults

CRITERIA_LIMIT = 10_000

_FIELDS = ("score_min", "score_max", "judge", "judge_version")
_SCORE, _PASSED = pl.col("score"), pl.col("passed")
_IS_SCORED = _SCORE.is_not_null() | _PASSED.is_not_null()


def settle_instruments(
    rows: pl.DataFrame, declared: Mapping[str, Criterion], options: CommonOptions, faults: Faults
) -> dict[str, Instrument]:
    """Return each criterion's instrument, noting rows that disagree with it."""
    used = [field for field in _FIELDS if rows[field].null_count() < rows.height]
    summary = rows.group_by("criterion").agg(
        pl.col(LINE).filter(_SCORE.is_not_null()).first().alias("first_score"),
        pl.col(LINE).filter(_PASSED.is_not_null()).first().alias("first_verdict"),
        _SCORE.min().alias("least"),
        _SCORE.max().alias("most"),
        *(pl.col(field).drop_nulls().first() for field in used),
    )
    found = {row["criterion"]: row for row in summary.iter_rows(named=True)}
    names = sorted(found.keys() | declared.keys())
    if len(names) > CRITERIA_LIMIT:
        raise InputError(
            f"{faults.table.name}: {len(names):,} criteria are over the limit of "
            f"{CRITERIA_LIMIT:,}. Check that case_id and criterion are not swapped."
        )
    declared = _holding_usual_scales(declared, found, options)
    instruments = {
        name: _instrument(declared.get(name, Criterion(name)), found.get(name, {}), options, faults)
        for name in names
    }
    for field in used:
        _check_constant(rows, field, summary, faults)
    _check_scores(rows, instruments, faults)
    return instruments


def _holding_usual_scales(
    declared: Mapping[str, Criterion], found: Mapping[str, dict[str, Any]], options: CommonOptions
) -> Mapping[str, Criterion]:
    """Where some criteria leave the tool's usual scale, `--scale` is for those alone.

    Stretching the rest would shrink a judge's errors, as a share of the scale, out of sight.
    """
    usual = {name: c.usual_scale for name, c in declared.items() if c.usual_scale and not c.scale}
    leaving = {
        name
        for name, (low, high) in usual.items()
        if found.get(name, {}).get("first_score")
        and not low <= found[name]["least"] <= found[name]["most"] <= high
    }
    own = {name for name, given in options.criteria.items() if given.scale}
    staying = usual.keys() - leaving - own if leaving else ()
    return {n: replace(c, scale=usual[n]) if n in staying else c for n, c in declared.items()}


def _instrument(
    declared: Criterion, found: dict[str, Any], options: CommonOptions, faults: Faults
) -> Instrument:
    name = declared.name
    given = options.criteria.get(name) or _NO_OPTIONS
    judge = _text(found.get("judge") or declared.judge or given.judge or options.judge)
    version = _text(found.get("judge_version") or declared.judge_version)
    if declared.lower_is_better:
        version = "; ".join(filter(None, (version, LOWER_IS_BETTER)))
    first_score, first_verdict = found.get("first_score"), found.get("first_verdict")
    is_declared_verdict = declared.pass_fail or name in options.pass_fail
    if first_score and first_verdict and first_score != first_verdict and not is_declared_verdict:
        faults.add(
            max(first_score, first_verdict),
            f"{quoted(name)} has both a score{faults.table.also(first_score)} and a verdict"
            f"{faults.table.also(first_verdict)}. Give each kind a criterion of its own, or add "
            "--pass-fail if 0 and 1 are verdicts.",
        )
        return Instrument(name, None, None)
    if first_verdict or is_declared_verdict:
        return Instrument(name, "pass_fail", (0.0, 1.0), judge, version)
    recorded = (found.get("score_min"), found.get("score_max"))
    scale = _scale(recorded) or _scale(declared.scale) or given.scale or options.scale
    scale = scale or declared.usual_scale
    if declared.scale and not is_scale(*declared.scale):
        faults.add(None, f"{quoted(name)} has {describe('scale', scale)}. Make it low..high.")
    if scale is None and first_score:
        faults.add(
            first_score,
            f"{quoted(name)} has scores but no scale. Give the lowest and highest possible score "
            f"with {'score_min and score_max, or ' if faults.table.unit else ''}--scale LOW HIGH, "
            "or add --pass-fail if 0 and 1 are verdicts.",
        )
    return Instrument(name, "score" if scale else None, _scale(scale), judge, version)


_NO_OPTIONS = CriterionOptions()


def _scale(ends: tuple[float | None, float | None] | None) -> Scale | None:
    if ends is None or ends[0] is None or ends[1] is None:
        return None
    return float(ends[0]) + 0.0, float(ends[1]) + 0.0


def _text(text: str | None) -> str | None:
    return normalize("NFC", (text or "").strip()) or None


def _check_constant(rows: pl.DataFrame, field: str, summary: pl.DataFrame, faults: Faults) -> None:
    """Note the rows whose scale or judge is not their criterion's first."""
    cell = pl.col(field)
    first = pl.col("criterion").replace_strict(summary["criterion"], summary[field])
    needs_it = _SCORE.is_not_null() if field.startswith("score") else _IS_SCORED
    changed = rows.filter(cell.ne_missing(first) & (needs_it | cell.is_not_null()))

    def message(row: dict[str, Any]) -> str:
        stated = rows.filter((pl.col("criterion") == row["criterion"]) & cell.is_not_null())
        return (
            f"{quoted(row['criterion'])} has {describe(field, row[field])} here but "
            f"{describe(field, stated[field][0])}{faults.table.also(stated[LINE][0])}. "
            "Use one throughout, or give each a criterion of its own."
        )

    faults.add_rows(changed, message)


def _check_scores(
    rows: pl.DataFrame, instruments: Mapping[str, Instrument], faults: Faults
) -> None:
    low, high = pl.col("score_min"), pl.col("score_max")
    faults.add_rows(
        rows.filter((low >= high) | (low < -SCALE_LIMIT) | (high > SCALE_LIMIT)),
        "score_min must be below score_max, and both finite. Correct the scale.",
    )
    scales = {name: i.scale for name, i in instruments.items() if i.scale and is_scale(*i.scale)}
    verdicts = [name for name, i in instruments.items() if i.kind == "pass_fail"]
    criterion = pl.col("criterion")
    low, high = (
        criterion.replace_strict(
            {name: scale[end] for name, scale in scales.items()},
            default=None,
            return_dtype=pl.Float64,
        )
        for end in (0, 1)
    )
    is_off = (low > _SCORE) | (high < _SCORE)
    if verdicts:
        is_off |= criterion.is_in(verdicts) & ~_SCORE.is_in([0.0, 1.0])

    def message(row: dict[str, Any]) -> str:
        name = row["criterion"]
        value = repr(row["score"]).removesuffix(".0")
        score = f"the {quoted(name)} score of case {quoted(row['case_id'])}, {value},"
        if name in verdicts:
            return f"{score} is not 0 or 1, so it is no verdict. Give it a scale instead."
        remedy = (
            "Correct it, or the scale"
            if faults.table.unit
            else "Check it, or give --scale LOW HIGH"
        )
        return f"{score} is outside {describe('scale', scales[name])}. {remedy}."

    faults.add_rows(rows.filter(is_off), message)
