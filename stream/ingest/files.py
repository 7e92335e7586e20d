"""A file becomes items: its pages, its rows, or the pieces of its video."""

import mimetypes
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from schemas.errors import UnreadableError
from schemas.messages import Origin, Post, Scan, Segment
from schemas.values import Kind, explain, storable
from stream.items import Item
from stream.outages import patiently
from stream.store.media import digest_of
from stream.workbench import Arrival, Workbench
from workers.analysis.jobs import Outcome, Rejection
from workers.media.posts import BadRow, Columns, Row, read_posts
from workers.media.sources import open_source

NEVER_STORED = "a webcam recording is never stored or queued; score it with `mediawatch send --as webcam`"


@dataclass(frozen=True)
class Reading:
    """What the user says about the files."""

    origin: Origin
    kind: Kind | None = None
    """None lets content decide."""
    columns: Columns = field(default_factory=Columns)


def read_file(bench: Workbench, path: Path, reading: Reading) -> Iterator[Arrival]:
    """What cannot be read arrives as a rejected item."""
    origin = reading.origin.model_copy(update={"source": storable(path.name)})
    kind = reading.kind
    try:
        open_source(path).close()
    except UnreadableError as error:
        yield _unreadable(bench, kind or _kind_by_name(path), origin, origin.source or "", str(error))
        return
    if kind == "webcam":
        yield _unreadable(bench, kind, origin, _signature(path), NEVER_STORED)
        return
    content = bench.analyst.sniff(path)
    if isinstance(content, Rejection):
        yield _unreadable(bench, kind or _kind_by_name(path), origin, _signature(path), content.reason)
        return
    kind = kind or content
    if kind == "post" and content != "scan":
        yield from _posts(bench, path, origin, reading.columns)
        return
    media = patiently(partial(bench.shelf.put, path))
    if kind == "post":
        yield from bench.take_apart(Post(**dict(origin), text="", pictures=(media,)))
    else:
        yield from bench.take_apart((Scan if kind == "scan" else Segment)(**dict(origin), media=media))


def score_recording(bench: Workbench, path: Path, origin: Origin) -> tuple[Item, Outcome]:
    """A file from a webcam is scored where it lies, so that its frames go nowhere."""
    origin = origin.model_copy(update={"source": storable(path.name)})
    try:
        open_source(path).close()
    except UnreadableError as error:
        return bench.identifier.recording(origin, f"{origin.source} {error}"), Rejection(str(error))
    return bench.identifier.recording(origin, digest_of(path)), bench.analyst.rate(path, bench.settings.panel)


def _posts(bench: Workbench, path: Path, origin: Origin, columns: Columns) -> Iterator[Arrival]:
    signature, part = _signature(path), 0
    try:
        for row in read_posts(path, columns):
            part = row.part
            post = _post(row, origin) if isinstance(row, Row) else row
            if isinstance(post, BadRow):
                yield _unreadable(bench, "post", origin, signature, post.reason, part)
            else:
                yield from bench.take_apart(post)
    except UnreadableError as error:
        yield _unreadable(bench, "post", origin, signature, str(error), part + 1)


def _post(row: Row, origin: Origin) -> Post | BadRow:
    known = dict(origin) | {"at": row.at or origin.at, "source_id": row.source_id}
    try:
        return Post(**known, text=row.text, author=row.author, row=row.part)
    except ValidationError as error:
        return BadRow(row.part, explain(error))


def _unreadable(
    bench: Workbench, kind: Kind, origin: Origin, signature: str, reason: str, part: int = 1
) -> Arrival:
    return Arrival(
        bench.identifier.unreadable(kind, origin, f"{signature} {reason}", part), Rejection(reason)
    )


def _signature(path: Path) -> str:
    """With the name, so that two empty files are two rejections."""
    return f"{path.name} {digest_of(path)}"


def _kind_by_name(path: Path) -> Kind:
    """Only for counting a rejection whose content told nothing."""
    family = (mimetypes.guess_type(path)[0] or "").partition("/")[0]
    return "segment" if family in ("video", "audio") else "post" if family == "text" else "scan"
