"""What `oloproof push` talks to."""

from pathlib import Path
from tempfile import TemporaryDirectory

from anyio import open_file, to_thread
from fastapi import APIRouter, Request
from pydantic import ValidationError

from oloproof import InputError
from oloproof_web.workspace.access import Pusher
from oloproof_web.workspace.bodies import MIB, SMALL_LIMIT, require_within
from oloproof_web.workspace.intake import take_push
from oloproof_web.workspace.site import TheSite
from oloproof_web.workspace.storage import runs
from oloproof_workspace.wire import Holdings, Offer, Receipt

router = APIRouter(prefix="/projects/{project}/api")


@router.post("/held")
async def held(request: Request, site: TheSite, member: Pusher) -> Holdings:
    require_within(request, SMALL_LIMIT)
    try:
        offer = Offer.model_validate_json(await request.body())
    except ValidationError:
        raise InputError("This is not a list of run IDs.") from None

    def look_up() -> tuple[str, ...]:
        with site.database.reading() as db:
            return tuple(runs.held(db, member.project, offer.runs))

    limit = site.settings.max_upload_mib * MIB
    return Holdings(runs=await to_thread.run_sync(look_up), limit=limit)


@router.post("/push")
async def push(request: Request, site: TheSite, member: Pusher) -> Receipt:
    site.rates.count_upload(member.account)
    require_within(request, site.settings.max_upload_mib * MIB)
    with TemporaryDirectory(prefix="oloproof-") as folder:
        body = Path(folder) / "push"
        async with await open_file(body, "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
        kept = await site.workers.run(take_push, member, body)
    url = f"{site.settings.url}{member.path}/{kept.section}/{kept.id}"
    return Receipt(id=kept.id, url=url, new=kept.new)
