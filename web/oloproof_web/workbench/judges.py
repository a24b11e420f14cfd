"""The Judges pages, and blind labelling."""

from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import RedirectResponse
from pydantic import BaseModel, Field, FiniteFloat

from oloproof import Labelling
from oloproof_web.paging import PageNumber, page_of
from oloproof_web.workbench.bench import CurrentBench

router = APIRouter()


class Place(BaseModel):
    """Where a person is in a sample. It travels in the address, so a bookmark resumes the work."""

    run: str
    criterion: str
    size: int = Field(default=60, ge=1)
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
    # The most telling labelled run first, since more labels there go furthest.
    runs = dict.fromkeys(filter(None, [*(audit.run for audit in judge.audits), judge.run]))
    return bench.pages.show("judge.html", judge=judge, runs=list(runs))


@router.post("/judges/{reference}")
def sign_off(bench: CurrentBench, reference: str, by: Annotated[str, Form()]) -> Response:
    judge = Labelling(bench.store).validate(reference, by=by, policy=bench.policy)
    return RedirectResponse(f"/judges/{judge.evaluator}", 303)


@router.get("/label")
def show_case(bench: CurrentBench, place: Annotated[Place, Query()]) -> Response:
    """Show one case: by default the first without a label. A sheet holds no judge's verdict."""
    work = Labelling(bench.store)
    sheet = work.sample(place.run, place.criterion, place.size, balanced=place.balanced)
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
    value = label == "pass" if isinstance(label, str) else label
    Labelling(bench.store).record(row, value, by=place.by or None)
    return RedirectResponse(place.address(place.at and place.at + 1), 303)
