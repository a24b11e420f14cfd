"""`oloproof runs`."""

from pathlib import Path
from typing import Annotated, Any

import typer
lazy import polars as pl

from oloproof.cli import options as o
from oloproof.cli.console import new_app, say, say_json
from oloproof.files import name_of
from oloproof.render.figures import listed
from oloproof.render.terminal import aligned
from oloproof.store.entries import RunEntry
from oloproof.store.store import Store
lazy from oloproof.api import check
lazy from oloproof.policy.model import Policy, read_policy
lazy from oloproof.render.reports import caveats, run_lines, score_text
lazy from oloproof.render.rules import metric_line
lazy from oloproof.render.runs import instrument_text
lazy from oloproof.scores.file_source import write_scores
lazy from oloproof.scores.run import Run

app = new_app("List, show, export or delete stored runs.")

_WORST_SHOWN = 10


@app.command("list")
def list_runs(as_json: o.JsonOption = False, store: o.StoreOption = None) -> None:
    """List the stored runs, newest first."""
    entries = Store.at(store).runs()
    if as_json:
        say_json(runs=entries)
    elif not entries:
        say("No runs are stored. Import some with: oloproof scores import FILE")
    else:
        rows = (
            (
                e.id,
                e.name or "",
                _time(e),
                f"{e.cases:,}",
                listed((i.criterion for i in e.instruments), 4),
            )
            for e in entries
        )
        say("\n".join(aligned([("ID", "Name", "Stored", "Cases", "Criteria"), *rows])))


@app.command()
def show(
    run: o.RunArgument,
    failures: Annotated[
        bool,
        typer.Option("--failures", help="List failed and missing cases, and the worst scores."),
    ] = False,
    policy: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A policy that says for which metrics lower is better."),
    ] = None,
    as_json: o.JsonOption = False,
    store: o.StoreOption = None,
) -> None:
    """Show a run's metrics, its evaluators, and how it came about."""
    stored = Store.at(store)
    loaded = stored.load(run)
    history = stored.history(loaded.id)
    execution = loaded.execution
    is_finished = not (execution and execution.look and execution.look.cases_left)
    # Fixed-size intervals do not hold for a run that stopped when it looked good.
    report = check(loaded, labels=stored.labels()) if is_finished else None
    failed = _failures(loaded, read_policy(policy) if policy else None) if failures else None
    if as_json:
        fields = {"metrics": []} if report is None else report.model_dump()
        say_json(**fields, history=history, failures=failed)
        return
    if report is not None:
        lines = [*run_lines(report.runs), *map(metric_line, report.metrics), *caveats(report)]
    else:
        lines = [f"Run: {loaded.id} stopped early, so only its policy gives it intervals."]
    lines += _section(
        "Evaluators", [(i.criterion, i.id, instrument_text(i)) for i in loaded.instruments.values()]
    )
    lines += _section("History", [(_time(e), e.name or "", e.tool or "") for e in history])
    if failed is not None:
        rows = [
            (
                row["criterion"],
                row["case_id"],
                score_text(row["value"], loaded.instruments[row["criterion"]].kind),
            )
            for row in failed
        ]
        lines += _section("Failed, missing and worst cases", rows)
    say("\n".join(lines))


@app.command()
def export(
    run: o.RunArgument,
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .csv or .jsonl file to write.")],
    store: o.StoreOption = None,
) -> None:
    """Write a run as a scores file."""
    loaded = Store.at(store).load(run)
    write_scores(loaded, out)
    say(f"Wrote {loaded.id} to {name_of(out)}.")


@app.command()
def delete(run: o.RunArgument, store: o.StoreOption = None) -> None:
    """Delete a run and the reports on it. Labels are kept."""
    say(f"Deleted {Store.at(store).delete(run)}.")


@app.command()
def forget(
    selection: Annotated[str, typer.Argument(metavar="SELECTION", help="Its ID, or `latest`.")],
    store: o.StoreOption = None,
) -> None:
    """Delete a saved selection, so that its runs may be deleted."""
    say(f"Deleted {Store.at(store).forget(selection)}.")


def _failures(run: Run, policy: Policy | None) -> list[dict[str, Any]]:
    minimized = [name for name, i in run.instruments.items() if i.lower_is_better]
    minimized += policy.minimized if policy else []
    verdicts = [name for name, i in run.instruments.items() if i.kind == "pass_fail"]
    criterion, value = pl.col("criterion"), pl.col("value")
    merit = pl.when(criterion.is_in(minimized)).then(1 - value).otherwise(value)
    is_worst = merit.rank("ordinal").over(criterion) <= _WORST_SHOWN
    is_bad = pl.when(criterion.is_in(verdicts)).then(merit == 0).otherwise(is_worst)
    return run.table.filter(value.is_null() | is_bad).sort(criterion, merit, "case_id").to_dicts()


def _section(heading: str, rows: list[tuple[str, str, str]]) -> list[str]:
    return [heading, *(f"  {line}" for line in aligned(rows) or ["none"])]


def _time(entry: RunEntry) -> str:
    return f"{entry.time:%Y-%m-%d %H:%M} UTC"
