"""`oloproof labels`."""

from pathlib import Path
from typing import Annotated

import typer

from oloproof.cli import options as o
from oloproof.cli.console import new_app, say, say_json
from oloproof.files import name_of
from oloproof.judges.sizes import FIRST_SIZE
from oloproof.labelling import Labelling
from oloproof.render.judges import export_sentence, judge_steps, receipt_sentence, validate_step
from oloproof.render.steps import Invocation, Step
from oloproof.render.terminal import Terminal

app = new_app("Export a blind sample for a person to label, and import the labels.")


@app.command()
def export(
    run: o.RunArgument,
    criterion: Annotated[str, typer.Option("--criterion", help="The criterion to label.")],
    out: Annotated[Path, typer.Option("--out", metavar="FILE", help="A new .csv or .jsonl file.")],
    sample: Annotated[
        int, typer.Option("--sample", min=1, metavar="N", help="How many cases of the draw.")
    ] = FIRST_SIZE,
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Draw up to 30 of each verdict instead.")
    ] = False,
    unlabelled: Annotated[
        bool, typer.Option("--unlabelled", help="Leave out the cases that are labelled already.")
    ] = False,
    as_json: o.JsonOption = False,
    store: o.StoreOption = None,
) -> None:
    """Write a random sample that shows nothing of the judge's verdicts."""
    sheet = Labelling(store).export(
        run, criterion, out, sample, balanced=balanced, unlabelled=unlabelled
    )
    if as_json:
        say_json(run=sheet.run, evaluator=sheet.instrument.id, rows=len(sheet.rows), out=out)
        return
    step = Step("Then:", Invocation(store=store).command("labels", "import", str(out)))
    say("\n".join([export_sentence(sheet, name_of(out)), *Terminal().steps([step])]))


@app.command("import")
def import_labels(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A sample that is filled in.")],
    run: Annotated[
        str | None, typer.Option("--run", help="The run, for labels made elsewhere.")
    ] = None,
    criterion: Annotated[
        str | None, typer.Option("--criterion", help="The criterion, for labels made elsewhere.")
    ] = None,
    as_json: o.JsonOption = False,
    store: o.StoreOption = None,
) -> None:
    """Append a file's labels to the labels file: all of them, or none."""
    work = Labelling(store)
    receipt = work.import_labels(file, run, criterion)
    if as_json:
        say_json(**dict(receipt), evaluator=receipt.instrument.id)
        return
    judge, invocation = work.evaluator(receipt.instrument.id), Invocation(store=store)
    is_ready = any(audit.findings for audit in judge.audits)
    steps = (
        [validate_step(judge, invocation)]
        if is_ready
        else judge_steps(judge, receipt.run, invocation)
    )
    kept = f"They are in {name_of(work.store.labels_file)}, without any notes. Commit that file."
    say("\n".join([receipt_sentence(receipt), kept, *Terminal().steps(steps)]))
