"""The second opinion, in a browser."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from anyio import to_thread
from fastapi import APIRouter, Response
from starlette.datastructures import FormData, UploadFile

from oloproof import InputError
from oloproof_web.workspace.access import Contributor
from oloproof_web.workspace.bodies import MIB, own_form
from oloproof_web.workspace.intake import Received, take_upload
from oloproof_web.workspace.visits import TheVisit, go_to

router = APIRouter(prefix="/projects/{project}/upload")

_FILES = ("baseline", "candidate", "policy")
_LONGEST_NAME = 255


@router.get("")
def upload_page(visit: TheVisit, _member: Contributor) -> Response:
    return visit.show("upload.html")


@router.post("")
async def upload(visit: TheVisit, member: Contributor) -> Response:
    site = visit.site
    site.rates.count_upload(member.account)
    with TemporaryDirectory(prefix="oloproof-") as folder:
        async with own_form(visit, site.settings.max_upload_mib * MIB, len(_FILES)) as form:
            files = await to_thread.run_sync(_set_down, form, Path(folder))
        try:
            if "candidate" not in files:
                raise InputError("Choose the candidate's scores file.")
            kept = await site.workers.run(take_upload, member, files)
        except InputError as error:
            return visit.show("upload.html", error)
    return go_to(f"{member.path}/{kept.section}/{kept.id}")


def _set_down(form: FormData, folder: Path) -> dict[str, Received]:
    """Put the files that were chosen where a worker can read them."""
    files = {}
    for field in _FILES:
        file = form.get(field)
        if isinstance(file, UploadFile) and file.filename:
            with (folder / field).open("wb") as copy:
                shutil.copyfileobj(file.file, copy)
            files[field] = Received(file.filename[-_LONGEST_NAME:], folder / field)
    return files
