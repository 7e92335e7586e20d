"""What pages fetch: pictures, clips, bundles, styles and scripts."""

import mimetypes
import tempfile
from collections.abc import Iterator
from typing import IO, Annotated
from uuid import UUID

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from schemas.errors import UnreadableError
from schemas.limits import MAX_VIDEO_SECONDS
from schemas.messages import Stored
from stream.audit.bundle import write_bundle
from stream.clips import clip
from stream.console.access import Reader, TheSystem
from stream.console.pages.item import TheFacts
from stream.console.rendering import STATIC
from stream.console.workshop import TheWorkshop
from stream.evidence import picture_of, sight_of

router = APIRouter()


@router.get("/items/{item}/picture")
def picture(
    _: Reader,
    system: TheSystem,
    workshop: TheWorkshop,
    item: UUID,
    place: Annotated[int | None, Query(ge=0, le=MAX_VIDEO_SECONDS)] = None,
    side: Annotated[int, Query(ge=64, le=3_000)] = 1_600,
    boxed: bool = False,
) -> Response:
    with system.database.connection() as connection:
        sight = sight_of(connection, item, place)
    analyst = workshop.analyst("boxes" if boxed else "pictures")
    jpeg = picture_of(sight, system.media, analyst, system.settings.models, side=side, boxed=boxed)
    return Response(jpeg, media_type="image/jpeg")


@router.get("/items/{item}/clip")
def video_clip(
    system: TheSystem, facts: TheFacts, start: Annotated[int, Query(ge=0, le=MAX_VIDEO_SECONDS)] = 0
) -> Response:
    if facts.kind != "segment" or facts.status == "rejected" or not facts.media:
        raise UnreadableError("this item has no video to play")
    if start >= (facts.duration_s or 0):
        raise UnreadableError("the video ends before that")
    return Response(clip(system.media.path(Stored(sha256=facts.media[0])), start), media_type="video/mp4")


@router.get("/items/{item}/bundle")
def bundle(system: TheSystem, facts: TheFacts) -> Response:
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    write_bundle(system, facts.item, file)
    headers = {
        "Content-Disposition": f'attachment; filename="evidence-{facts.item}.zip"',
        "Content-Length": str(file.seek(0, 2)),
    }
    return StreamingResponse(_blocks(file), headers=headers, media_type="application/zip")


@router.get("/static/{name}")
async def static(_: Reader, name: str) -> Response:
    if name not in STATIC:
        raise HTTPException(404, "there is no such file")
    # Pages ask for it with a digest of its content, so a changed file has a new address.
    headers = {"Cache-Control": "private, max-age=31536000, immutable"}
    return Response(STATIC[name], headers=headers, media_type=mimetypes.guess_type(name)[0])


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(2**20):
            yield block
