"""The viewer's page and what it calls. The token in the link is the only credential, and names one viewer."""

import html
import math
from importlib.resources import files
from string import Template
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from psycopg import Connection
from pydantic import ValidationError

from schemas.errors import UnreadableError
from schemas.messages import Webcam
from schemas.settings import Settings
from schemas.values import explain
from schemas.viewings import SAMPLE_S
from stream.console.access import TheSystem
from stream.panel import catalogue, viewers, viewings
from stream.panel.frames import frame_lifetime_s
from stream.panel.viewers import Viewer
from stream.panel.viewings import Showing
from stream.panel.withdrawal import withdraw

PAGE = files("stream.panel") / "page"
EVENT_FIELDS = {"offset_s", "frame", "previous_frame", "rating", "ended"}

router = APIRouter(prefix="/panel/{token}")


def _viewer(token: str, system: TheSystem) -> Viewer:
    with system.database.connection() as connection:
        return _holder(connection, token)


def _holder(connection: Connection, token: str) -> Viewer:
    if not (viewer := viewers.by_link(connection, token)):
        raise HTTPException(404, "this link is not valid, or its viewer has withdrawn")
    return viewer


TheViewer = Annotated[Viewer, Depends(_viewer)]


@router.get("")
def page(token: str, viewer: TheViewer, system: TheSystem) -> HTMLResponse:
    terms = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in _terms(system.settings).split("\n\n"))
    template = Template((PAGE / "viewer.html").read_text("utf-8"))
    return HTMLResponse(template.substitute(token=html.escape(token), viewer=viewer.name, terms=terms))


@router.get("/page/{name}")
def asset(name: Literal["viewer.js", "viewer.css"], _: TheViewer) -> Response:
    return Response(
        (PAGE / name).read_bytes(), media_type="text/css" if name.endswith("css") else "text/javascript"
    )


@router.post("/consent", status_code=204)
def consent(viewer: TheViewer, system: TheSystem) -> None:
    with system.database.connection() as transaction:
        viewers.consent(transaction, viewer.name, _terms(system.settings))


@router.post("/withdrawal", status_code=204)
def withdrawal(viewer: TheViewer, system: TheSystem) -> None:
    withdraw(system, viewer.name, by="the viewer")


@router.post("/viewings")
def begin(viewer: TheViewer, system: TheSystem) -> Showing | None:
    """The next advert, or null when they have seen them all."""
    with system.database.connection() as transaction:
        if not viewers.hold_consent(transaction, viewer.name):
            raise HTTPException(403, "no consent is on record for this viewer")
        return viewings.begin(transaction, viewer.name)


@router.get("/viewings/{viewing}/advert")
def advert(viewing: UUID, viewer: TheViewer, system: TheSystem) -> StreamingResponse:
    with system.database.connection() as connection:
        showing = _own(connection, viewer, viewing)
    return StreamingResponse(
        catalogue.video_of(system.database, showing.advert), media_type=showing.media_type
    )


@router.post("/viewings/{viewing}", status_code=202)
def tell(token: str, viewing: UUID, event: dict[str, Any], system: TheSystem) -> Showing:
    """Take a frame, a rating or the end. The answer says whether to switch."""
    with system.database.connection() as transaction:
        viewer = _holder(transaction, token)  # Here, so that a frame costs one thread and one transaction.
        showing = _own(transaction, viewer, viewing)
        message = _message(event, viewer, showing)
        viewings.receive(transaction, system, viewer.name, message)
    viewings.send(system, message)
    return showing


def _own(connection: Connection, viewer: Viewer, viewing: UUID) -> Showing:
    if not (showing := viewings.own(connection, viewer.name, viewing)):
        raise HTTPException(404, "this link has no such viewing")
    return showing


def _message(event: dict[str, Any], viewer: Viewer, showing: Showing) -> Webcam:
    if not event.keys() <= EVENT_FIELDS:
        raise UnreadableError(f"give only {', '.join(sorted(EVENT_FIELDS))}")
    try:
        message = Webcam(feed=viewer.feed, title=showing.advert, viewing=showing.viewing, **event)
    except ValidationError as error:
        raise UnreadableError(explain(error)) from None
    if message.offset_s > showing.duration_s + SAMPLE_S:
        raise UnreadableError(f"offset_s: the advert lasts only {showing.duration_s:g} seconds")
    return message


def _terms(settings: Settings) -> str:
    minutes = math.ceil(frame_lifetime_s(settings) / 60)
    wording = Template((PAGE / "terms.txt").read_text("utf-8").strip())
    return wording.substitute(lifetime=f"{minutes} minutes" if minutes > 1 else "a minute")
