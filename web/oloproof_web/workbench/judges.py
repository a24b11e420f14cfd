"""The Judges pages, and blind labelling."""

from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field, FiniteFloat

from oloproof import JudgeReport, Labelling
from oloproof_web.paging import PageNumber, page_of
from oloproof_web.workbench.bench import Bench, CurrentBench

router = APIRouter()

_FIRST_SIZE = 60


class Place(BaseModel):
    """Where a person is in a sample. It travels in the address, so a bookmark resumes the work."""

    run: str
    criterion: str
    size: int = Field(default=_FIRST_SIZE, ge=1)
    balanced: bool = False
    by: str = ""
    at: int | None = Field(default=None, ge=1)

    def address(self, at: int | None) -> str:
        fields = (self.model_dump(exclude_defaults=True) | {"at": at}).items()
        return f"/label?{urlencode({name: value for name, value in fields if value is not None})}"


@router.get("/judges")
def list_judges(bench: CurrentBench, page: PageNumber = 1) -> Response:
    judges = Labelling(bench.store).evaluators(bench.policy)
    shown = page_of(lambda limit, offset: judges[offset : offset + limit], page)
    return bench.pages.show("judges.html", page=shown)


@router.get("/judges/{reference}")
def show_judge(bench: CurrentBench, reference: str) -> Response:
    judge = Labelling(bench.store).evaluator(reference, bench.policy)
    return _judge_page(bench, judge, has_signed=False)


@router.post("/judges/{reference}")
def sign_off(bench: CurrentBench, reference: str, by: Annotated[str, Form()]) -> Response:
    judge = Labelling(bench.store).validate(reference, by=by, policy=bench.policy)
    return _judge_page(bench, judge, has_signed=True)


def _judge_page(bench: Bench, judge: JudgeReport, *, has_signed: bool) -> Response:
    """Checks show only once signed for, so the labels file says who has seen them."""
    size = _size_to_label(judge)
    return bench.pages.show("judge.html", judge=judge, has_signed=has_signed, size=size)


def _size_to_label(judge: JudgeReport) -> int:
    """Finish the sample that is under way before offering a larger one."""
    if not judge.audits:
        return _FIRST_SIZE
    audit = judge.audits[0]
    if audit.findings and audit.labelled < audit.findings.size:
        return audit.findings.size
    return audit.next_size or audit.cases


@router.get("/label")
def show_case(bench: CurrentBench, place: Annotated[Place, Query()]) -> Response:
    """Show one case: by default the first without a label. A sheet holds no judge's verdict."""
    work = Labelling(bench.store)
    sheet = work.sample(
        bench.scores_of(place.run), place.criterion, place.size, balanced=place.balanced
    )
    unlabelled = [number for number, row in enumerate(sheet.rows, 1) if row.label is None]
    at = place.at or next(iter(unlabelled), len(sheet.rows) + 1)
    return bench.pages.show("label.html", sheet=sheet, place=place, at=at, unlabelled=unlabelled)


@router.post("/label")
def label_case(
    bench: CurrentBench,
    place: Annotated[Place, Query()],
    row: Annotated[str, Form()],
    label: Annotated[Literal["pass", "fail"] | FiniteFloat, Form()],
) -> Response:
    answer = {"row": row, "passed" if isinstance(label, str) else "score": label}
    labels = [answer | {"labelled_by": place.by or None}]
    Labelling(bench.store).import_labels(labels, bench.scores_of(place.run))
    return RedirectResponse(place.address(place.at and place.at + 1), 303)
