"""The flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from oloproof.errors import InputError

StoreOption = Annotated[
    Path | None,
    typer.Option("--store", metavar="DIR", help="The store. Default: OLOPROOF_STORE or .oloproof."),
]
PolicyOption = Annotated[
    Path | None, typer.Option("--policy", metavar="FILE", help="The rules to decide.")
]
RequiredPolicyOption = Annotated[
    Path, typer.Option("--policy", metavar="FILE", help="The rules to decide.")
]
BasePolicyOption = Annotated[
    Path | None,
    typer.Option("--base-policy", metavar="FILE", help="Name each bar lowered since this policy."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the record as JSON.")]
SummaryOption = Annotated[
    Literal["markdown"] | None, typer.Option("--summary", help="Print a summary for CI.")
]
HtmlOption = Annotated[
    Path | None, typer.Option("--html", metavar="FILE", help="Write a self-contained report.")
]
ChangedOption = Annotated[bool, typer.Option("--changed", help="List the cases that moved most.")]
RunArgument = Annotated[
    str, typer.Argument(metavar="RUN", help="A run's ID, a unique prefix, its name or `latest`.")
]
SidesArgument = Annotated[
    list[str] | None,
    typer.Argument(metavar="[BASELINE] CANDIDATE", help="The version before, then the one after."),
]
BaselineOption = Annotated[
    str | None, typer.Option("--baseline", help="The version before, in place of its position.")
]
CandidateOption = Annotated[
    str | None, typer.Option("--candidate", help="The version after, in place of its position.")
]


def policy_beside(file: Path) -> Path | None:
    """Find the policy that a project, pipeline or selection file takes by default."""
    paths = (file.parent / name for name in ("release.yaml", "release.yml"))
    return next((path for path in paths if path.exists()), None)


def sides_of(positions: list[str] | None, baseline: str | None, candidate: str | None) -> list[str]:
    """Return the candidate, after the baseline if there is one."""
    rest = list(positions or [])
    if candidate is None and rest:
        candidate = rest.pop()
    if baseline is None and rest:
        baseline = rest.pop()
    if candidate is None or rest:
        raise InputError("Name a candidate, or a baseline and then a candidate. See --help.")
    return [candidate] if baseline is None else [baseline, candidate]
