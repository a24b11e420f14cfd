"""Makes runs without the withheld criteria and with hashed IDs, and decides on those afresh."""

import hashlib
import os
import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl

from oloproof.api import Report, Selection
from oloproof.dossier import Dossier
from oloproof.egress.rules import EgressPolicy
from oloproof.errors import InputError, quoted
from oloproof.policy.model import Policy
from oloproof.scores.instrument import Instrument
from oloproof.scores.run import Run

KEY_VARIABLE = "OLOPROOF_EGRESS_KEY"
# A hashed ID starts with its group's hash, so that the groups travel and the pattern does not.
_HASHED_GROUP = "^([0-9a-f]+)-"
_PLACEHOLDER = "(withheld)"


def derive(
    dossier: Dossier, egress: EgressPolicy, key_file: Path
) -> tuple[Dossier, dict[str, str]]:
    """Return what may leave, and the local ID of each run in it."""
    record, runs = dossier.record, dossier.runs
    withheld = egress.withheld_among({name for run in runs for name in run.instruments})
    _require_unneeded(record, withheld)
    is_hashed = egress.case_ids == "hashed"
    policy = _derived_policy(record.policy, withheld, is_hashed)
    rename = _hasher(dossier, _key(key_file)) if is_hashed else None
    derived = tuple(_derived_run(run, withheld, rename, record.policy, policy) for run in runs)
    new_ids = {old.id: new.id for old, new in zip(runs, derived, strict=True)}
    evaluators = (s.evaluator for s in record.evaluators if s.criterion not in withheld)
    labels = dossier.labels.about(evaluators).cleared(new_ids, rename or str)
    if isinstance(record, Report):
        secret = (*withheld, *(["group_by"] if is_hashed else []))
        told = (bar for bar in record.loosened if not any(name in str(bar) for name in secret))
        record = record.model_copy(update={"loosened": tuple(told)})
    cleared = Dossier(record, derived, labels)
    if withheld or is_hashed or (isinstance(record, Selection) and labels.text()):
        cleared = cleared.remade(policy)
    return cleared, {new: old for old, new in new_ids.items()}


def _require_unneeded(record: Report | Selection, withheld: set[str]) -> None:
    needed = {rule.metric for rule in record.policy.rules} if record.policy else set()
    if isinstance(record, Selection):
        needed.add(record.objective.metric)
    if clash := sorted(needed & withheld):
        raise InputError(
            f"The egress policy withholds {quoted(clash[0])}, which this result rests on. "
            "Nothing was sent. Decide without it, or take it out of withhold_criteria."
        )


def _derived_policy(policy: Policy | None, withheld: set[str], is_hashed: bool) -> Policy | None:
    if policy is None:
        return None
    metrics = {name: settings for name, settings in policy.metrics.items() if name not in withheld}
    group_by = _HASHED_GROUP if is_hashed and policy.group_by else policy.group_by
    return policy.model_copy(update={"metrics": metrics, "group_by": group_by})


def _derived_run(
    run: Run,
    withheld: set[str],
    rename: Callable[[str], str] | None,
    old_policy: Policy | None,
    policy: Policy | None,
) -> Run:
    execution = run.execution
    if execution:
        look = execution.look
        if look and old_policy and policy and look.policy == old_policy.digest:
            look = replace(look, policy=policy.digest)
        measured = tuple(name for name in execution.measured if name not in withheld)
        execution = replace(execution, measured=measured, look=look)
    content = _derived_content(run, withheld, rename) if withheld or rename else run
    return replace(content, name=run.name, tool=run.tool, execution=execution, notes=())


def _derived_content(run: Run, withheld: set[str], rename: Callable[[str], str] | None) -> Run:
    instruments = {name: i for name, i in run.instruments.items() if name not in withheld}
    table = run.table.filter(pl.col("criterion").is_in(list(instruments)))
    # A case with rows under withheld criteria alone must go on counting as missing.
    orphans = run.cases.filter(~run.cases.is_in(table["case_id"].implode()))
    if len(orphans):
        instruments[_PLACEHOLDER] = Instrument(_PLACEHOLDER, None, None)
        rows = orphans.to_frame().with_columns(criterion=pl.lit(_PLACEHOLDER))
        table = pl.concat([table, rows], how="diagonal")
    if rename:
        hashed = [rename(case_id) for case_id in run.cases]
        table = table.with_columns(pl.col("case_id").replace_strict(run.cases, hashed))
    return Run.of(table, instruments)


def _hasher(dossier: Dossier, key: bytes) -> Callable[[str], str]:
    def keyed(text: str, purpose: bytes) -> str:
        return hashlib.blake2b(text.encode(), key=key, person=purpose, digest_size=12).hexdigest()

    policy = dossier.record.policy
    if policy is None or policy.group_by is None:
        return cache(lambda case_id: keyed(case_id, b"case"))
    pattern = policy.group_by
    cases = pl.concat(run.cases for run in dossier.runs).unique()
    groups = dict(zip(cases, policy.groups_of(cases), strict=True))

    @cache
    def grouped(case_id: str) -> str:
        if case_id not in groups:
            # A labelled case of some other run. If it matches no group, it is one of its own.
            groups[case_id] = pl.Series([case_id]).str.extract(pattern, 1)[0] or case_id
        return f"{keyed(groups[case_id], b'group')}-{keyed(case_id, b'case')}"

    return grouped


def _key(key_file: Path) -> bytes:
    """Take the key from the environment, else from a file that is made on first use."""
    if not (secret := os.getenv(KEY_VARIABLE)):
        if not key_file.exists():
            aside = key_file.with_name(f".{secrets.token_hex(8)}.partial")
            aside.touch(mode=0o600)
            aside.write_text(secrets.token_hex(32))
            with suppress(FileExistsError):  # Another process came first, and its key stands.
                key_file.hardlink_to(aside)
            aside.unlink()
        secret = key_file.read_text().strip()
    return hashlib.sha256(secret.encode()).digest()
