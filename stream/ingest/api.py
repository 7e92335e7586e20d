"""Files and posts over HTTP. An answer of 202 means that the items are committed."""

import io
import json
import shutil
import tempfile
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, BackgroundTasks, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.openapi.utils import get_openapi
from fastapi.security import HTTPBearer
from pydantic import TypeAdapter, ValidationError

from schemas import limits
from schemas.errors import UsageError
from schemas.messages import Origin, Post
from schemas.models import ModelSettings
from schemas.uploads import Accepted, Receipt, SentPost, Upload
from schemas.values import explain
from stream.audit.disk import lack_of_room
from stream.console.access import Anyone, Sender, TheSystem
from stream.ingest.columns import columns_of
from stream.ingest.files import Reading, read_file
from stream.ingest.sending import commit, in_batches
from stream.outages import OUTAGES
from stream.store import outbox
from stream.system import System
from stream.workbench import Arrival, Workbench
from workers.analysis.analyst import Analyst
from workers.media.times import read_time

MAX_POSTS_BYTES = 32 * 2**20
ROOM_CHECK_BYTES = 64 * 2**20
GATHERING_SECONDS = 0.1

_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"description": description}
    for status, description in {
        401: "The token is missing or not valid.",
        403: "The token's role may not send.",
        413: "The body is larger than the limit.",
        415: "A file was sent as a form, and not as the body itself.",
        422: "The request is wrong; `detail` says how. Nothing was accepted.",
        503: "A service is away. Send it again later, which never counts twice.",
        507: "The disk is nearly full. Send it again later.",
    }.items()
}
_POSTS = TypeAdapter(list[SentPost])
_gathering = threading.Lock()

# The bearer scheme is named for the description only. `Sender` checks it.
router = APIRouter(prefix="/api", dependencies=[Depends(HTTPBearer(auto_error=False))])


def _takes(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The routes read their bodies themselves, since FastAPI would do so before the token is checked."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


_POST = {"$ref": "#/components/schemas/SentPost"}


@router.post(
    "/files",
    status_code=202,
    responses=_FAILURES,
    max_body_size=limits.MAX_FILE_BYTES,
    openapi_extra=_takes("application/octet-stream", {"type": "string", "format": "binary"}),
)
async def send_file(
    _: Sender, system: TheSystem, upload: Annotated[Upload, Query()], request: Request, later: BackgroundTasks
) -> Accepted:
    """Send one picture, PDF, video, text or table as the body. It becomes an item for each page or row."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, "send the file itself as the body, as `curl --data-binary @FILE` does")
    reading = _reading(upload)
    # The file is on disk twice while it is copied into the media store.
    _require_room(system, 2 * int(request.headers.get("content-length", 0)))
    with tempfile.TemporaryDirectory(dir=_spool(system.settings.home)) as folder:
        path = Path(folder, upload.file_name)
        with path.open("wb") as file:
            await _receive(system, request, file)
        return await run_in_threadpool(_accept_file, system, path, reading, later)


@router.post(
    "/posts",
    status_code=202,
    responses=_FAILURES,
    max_body_size=MAX_POSTS_BYTES,
    openapi_extra=_takes("application/json", {"oneOf": [_POST, {"type": "array", "items": _POST}]}),
)
async def send_posts(_: Sender, system: TheSystem, request: Request, later: BackgroundTasks) -> Accepted:
    """Send one post, or a list of them. If one is not valid, none is accepted."""
    _require_room(system)
    return await run_in_threadpool(_accept_posts, system, await request.body(), later)


@router.get("/openapi.json", include_in_schema=False)
def describe(_: Anyone) -> dict[str, Any]:
    description = get_openapi(title="mediawatch", version="1", description=__doc__, routes=router.routes)
    post = SentPost.model_json_schema(ref_template="#/components/schemas/{model}")
    description["components"]["schemas"] |= post.pop("$defs") | {"SentPost": post}
    return description


@cache
def _spool(home: Path) -> Path:
    """One console serves a home, so what lies here at its first upload was left by a killed one."""
    folder = home / "spool" / "uploads"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def _require_room(system: System, needed_bytes: int = 0) -> None:
    if lack_of_room(system.settings, needed_bytes):
        raise HTTPException(507, "the disk is nearly full; send it again once there is room")


async def _receive(system: System, request: Request, file: IO[bytes]) -> None:
    checked = 0
    async for block in request.stream():
        await run_in_threadpool(file.write, block)
        if file.tell() - checked > ROOM_CHECK_BYTES:
            _require_room(system, checked := file.tell())


def _reading(upload: Upload) -> Reading:
    try:
        at = read_time(upload.at, upload.time_zone, None) if upload.at else None
        meta = dict(pair.split("=", 1) for pair in upload.meta)
        return Reading(
            Origin(feed=upload.feed, at=at, title=upload.title or None, meta=meta),
            upload.kind,
            columns_of(upload),
        )
    except ValidationError as error:
        raise UsageError(explain(error)) from None


@cache
def _analyst(settings: ModelSettings) -> Analyst:
    return Analyst(settings)


def _accept_file(system: System, path: Path, reading: Reading, later: BackgroundTasks) -> Accepted:
    bench = Workbench(system.settings, system.identifier, system.media, _analyst(system.settings.models))
    return _accept(system, read_file(bench, path, reading), later)


def _accept_posts(system: System, body: bytes, later: BackgroundTasks) -> Accepted:
    try:
        written = json.loads(body)
        posts = _POSTS.validate_python(written if isinstance(written, list) else [written])
    except ValidationError as error:
        raise UsageError(explain(error)) from None
    except (ValueError, RecursionError):
        raise UsageError("the body is not JSON") from None

    def arrival(row: int, sent: SentPost) -> Arrival:
        pictures = tuple(system.media.copy(io.BytesIO(picture.data)) for picture in sent.pictures)
        return Arrival(system.identifier.item(Post(**dict(sent) | {"pictures": pictures, "row": row})))

    return _accept(system, (arrival(row, sent) for row, sent in enumerate(posts, 1)), later)


def _accept(system: System, arrivals: Iterable[Arrival], later: BackgroundTasks) -> Accepted:
    receipts: dict[UUID, Receipt] = {}
    for batch in in_batches(arrivals):
        for each in commit(system, batch):
            item, reason = each.item, each.rejection and each.rejection.reason
            status: Literal["accepted", "rejected"] = "rejected" if reason else "accepted"
            receipts[item.id] = Receipt(
                item=item.id, kind=item.kind, part=item.part, status=status, reason=reason
            )
    later.add_task(_relay, system)
    return Accepted(items=list(receipts.values()))


def _relay(system: System) -> None:
    """Uploads that come close together share one request to Kafka."""
    if _gathering.acquire(blocking=False):
        time.sleep(GATHERING_SECONDS)
        _gathering.release()
        with suppress(*OUTAGES):  # The alert sender sweeps the outbox too.
            outbox.relay(system.database, system.producer)
