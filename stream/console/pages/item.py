"""An item's page, and the reviews that are made on it."""

from typing import Annotated, Literal, cast
from uuid import UUID

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from psycopg import Connection

from schemas.errors import UsageError
from schemas.limits import MAX_TEXT_CHARACTERS, MAX_VIDEO_SECONDS
from schemas.values import Task
from stream.console.access import Reader, Reviewer, TheSystem
from stream.console.forms import Note, Typed
from stream.console.item import corrections, dossier
from stream.console.item.stretches import Stretch
from stream.console.item.timeline import Reel, timeline_of
from stream.console.rendering import go_to, render
from stream.store import reviews

router = APIRouter(prefix="/items/{item}")

Place = Annotated[float | None, Form(ge=0, le=100 * MAX_TEXT_CHARACTERS)]


def _facts(_: Reader, system: TheSystem, item: UUID) -> dossier.Facts:
    with system.database.connection() as connection:
        if facts := dossier.facts_of(connection, item):
            return facts
    raise HTTPException(404, f"there is no item {item}")


TheFacts = Annotated[dossier.Facts, Depends(_facts)]


@router.get("")
def item_page(
    request: Request,
    system: TheSystem,
    facts: TheFacts,
    t: Annotated[float | None, Query(ge=0, le=MAX_VIDEO_SECONDS)] = None,
) -> Response:
    with system.database.connection() as connection:
        return render(
            request,
            "item.html",
            facts=facts,
            history=dossier.history(connection, facts.item),
            start=t,
            **(_video if facts.kind == "segment" else _page_or_post)(connection, facts),
        )


@router.post("/verdict")
def review_whole(
    request: Request,
    caller: Reviewer,
    system: TheSystem,
    facts: TheFacts,
    task: Typed,
    answer: Annotated[Literal["yes", "no"], Form()],
    note: Note = None,
) -> Response:
    with system.database.connection() as transaction:
        verdict = next(
            (each for each in dossier.verdicts(transaction, facts.item) if each.task == task), None
        )
        if not verdict:
            raise UsageError("no model has answered that question about this item")
        said = reviews.Answer(facts.item, cast(Task, task), answer == "yes", verdict.flagged, verdict.model)
        reviews.decide(transaction, caller.name, [said], note)
    return _back(request, facts, "your review is recorded")


@router.post("/stretch")
def correct_stretch(
    request: Request,
    caller: Reviewer,
    system: TheSystem,
    facts: TheFacts,
    answer: Annotated[Literal["yes", "no"], Form()],
    old_start: Place = None,
    old_end: Place = None,
    start: Typed = "",
    end: Typed = "",
    words: Typed = "",
    near: Place = None,
    note: Note = None,
) -> Response:
    """Move, add or remove a video's seconds of smoking, or a term in a text."""
    old = Stretch(old_start, old_end) if old_start is not None and old_end is not None else None
    if answer == "no":
        new = None
    elif facts.kind == "segment":
        new = corrections.seconds_between(start, end, facts.duration_s or 0)
    else:
        new = corrections.words_in(facts.text, words, near or 0)
    with system.database.connection() as transaction:
        task = "smoking" if facts.kind == "segment" else "tobacco_term"
        if not (answers := corrections.moved(transaction, facts, task, old, new)):
            raise UsageError("there is nothing to correct there")
        reviews.decide(transaction, caller.name, answers, note)
    return _back(request, facts, "your correction is recorded")


@router.post("/undo")
def undo(
    request: Request, caller: Reviewer, system: TheSystem, facts: TheFacts, decision: Annotated[UUID, Form()]
) -> Response:
    with system.database.connection() as transaction:
        made_by = {event.decision: event.actor for event in dossier.history(transaction, facts.item)}
        if decision not in made_by:
            raise UsageError("that review no longer stands")
        if made_by[decision] != caller.name and caller.role != "admin":
            raise HTTPException(403, "only its reviewer or an admin can take a review back")
        reviews.undo(transaction, caller.name, decision)
    return _back(request, facts, "the review is taken back")


def _back(request: Request, facts: dossier.Facts, notice: str) -> Response:
    return go_to(request, f"/items/{facts.item}", notice)


def _video(connection: Connection, facts: dossier.Facts) -> dict[str, object]:
    reel = facts.duration_s and Reel(facts.item, 0, facts.duration_s)
    return {
        "timeline": timeline_of(connection, [reel], "smoking") if reel else None,
        "searches": {
            task: dossier.stretches(connection, facts.item, task) for task in facts.flags if task != "smoking"
        },
        "beside": dossier.segments_beside(connection, facts),
    }


def _page_or_post(connection: Connection, facts: dossier.Facts) -> dict[str, object]:
    return {
        "verdicts": dossier.verdicts(connection, facts.item) if facts.kind != "webcam" else [],
        "terms": dossier.stretches(connection, facts.item, "tobacco_term") if facts.text else [],
        "pages": dossier.pages_beside(connection, facts) if facts.kind == "scan" else [],
        "videos": dossier.attached_videos(connection, facts.item),
    }
