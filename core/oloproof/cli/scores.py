"""`oloproof scores import` and `export`. Each finds its source first, to know its flags."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, NoReturn

import typer

from oloproof.cli import options as o
from oloproof.cli.console import new_app, say, say_json
from oloproof.cli.deciding import Job
from oloproof.cli.source_flags import source_app
from oloproof.errors import InputError
from oloproof.files import name_of
from oloproof.hookspecs import ScoreSource
from oloproof.plugins import installed_plugins
from oloproof.render.figures import counted
from oloproof.render.runs import criterion_lines
from oloproof.scores.file_source import write_scores
from oloproof.scores.read import subject_of

app = new_app("Import scores and decide on them, or export them from a tool.")

_PASSES_ON = {"allow_extra_args": True, "ignore_unknown_options": True}


@app.command("import", context_settings=_PASSES_ON, add_help_option=False)
def import_from(
    context: typer.Context, tool: Annotated[str, typer.Option("--from")] = "file"
) -> None:
    """Store one run or two, report on them, and decide the policy."""
    source = installed_plugins().sources[tool]
    _pass_on(source_app(_import, source, without=[subject_of(source)]), context)


@app.command("export", context_settings=_PASSES_ON, add_help_option=False)
def export_from(
    context: typer.Context, tool: Annotated[str, typer.Argument(metavar="TOOL")]
) -> None:
    """Write a tool's scores as a scores file, with no content in it."""
    sources = installed_plugins().sources
    if tool in ("-h", "--help"):
        usage = f"Usage: {context.command_path} TOOL ARGS... OUT\n\n  {export_from.__doc__}\n"
        say(f"{usage}  For a tool's arguments, add --help after it: {', '.join(sources.offers)}.")
        return
    _pass_on(source_app(_export, sources[tool], sources[tool].arguments), context, tool)


def _pass_on(to: typer.Typer, context: typer.Context, *words: str) -> NoReturn:
    name = " ".join([context.command_path, *words])
    raise typer.Exit(to(context.args, prog_name=name, standalone_mode=False) or 0)


def _import(
    source: ScoreSource,
    options: dict[str, Any],
    sides: o.SidesArgument = None,
    baseline: o.BaselineOption = None,
    candidate: o.CandidateOption = None,
    # Already taken by `import_from`, and here for the help alone.
    _: Annotated[
        str | None, typer.Option("--from", metavar="TOOL", help="Read this tool's results.")
    ] = None,
    policy: o.PolicyOption = None,
    base_policy: o.BasePolicyOption = None,
    tool: Annotated[
        str | None,
        typer.Option("--tool", metavar="TOOL", help="A note of where the scores came from."),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--name", metavar="NAME", help="Once per run. Default: the file's stem."),
    ] = None,
    changed: o.ChangedOption = False,
    as_json: o.JsonOption = False,
    summary: o.SummaryOption = None,
    html: o.HtmlOption = None,
    store: o.StoreOption = None,
) -> None:
    """Store one run or two, report on them, and decide the policy if one is given.

    Each side is a scores file or, with --from TOOL, that tool's result file or experiment.
    """
    subjects = o.sides_of(sides, baseline, candidate)
    if names and len(names) != len(subjects):
        raise InputError("Give --name once for each run, the baseline's first.")
    job = Job(
        policy=policy,
        base_policy=base_policy,
        store=store,
        as_json=as_json,
        summary=summary,
        html=html,
        changed=changed,
    )
    runs = []
    for subject, name in zip(subjects, names or [""] * len(subjects), strict=True):
        run = job.read(source.name, **options | {subject_of(source) or "subject": subject})
        runs.append(replace(run, name=name or run.name, tool=tool or run.tool))
    job.decide(runs, new=runs)


def _export(
    source: ScoreSource,
    options: dict[str, Any],
    out: Annotated[Path, typer.Argument(metavar="OUT", help="A .csv or .jsonl file to write.")],
    as_json: o.JsonOption = False,
) -> None:
    """Write a tool's scores as a scores file, with no content in it."""
    given = (Path(value) for value in options.values() if isinstance(value, str))
    if any(path.resolve() == out.resolve() for path in given):
        raise InputError(f"{name_of(out)} is also the input. Choose another name for OUT.")
    job = Job(as_json=as_json)
    run = job.read(source.name, **options)
    write_scores(run, out)
    job.say(
        "\n".join(
            [f"Wrote {counted(len(run.cases), 'case')} to {name_of(out)}.", *criterion_lines(run)]
        )
    )
    if as_json:
        say_json(
            run=run.id,
            path=out,
            cases=len(run.cases),
            criteria=list(run.instruments.values()),
            notes=run.notes,
        )
