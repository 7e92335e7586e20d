"""The review queue's page."""

from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, Form, Query, Request, Response

from schemas.values import FeedName, Label
from stream.console.access import Reviewer, TheSystem
from stream.console.forms import Fields, Note
from stream.console.rendering import go_to, render
from stream.console.review import queue
from stream.console.review.exhibit import exhibit_for
from stream.console.review.questions import Scope
from stream.console.wording import TASKS, link, task_words
from stream.store.status import feed_counts

router = APIRouter(prefix="/review")


class ScopeFields(Fields):
    task: Label | None = None
    feed: FeedName | None = None
    only_samples: bool = False


def _scope(fields: Annotated[ScopeFields, Query()]) -> Scope:
    return Scope(**dict(fields))


TheScope = Annotated[Scope, Depends(_scope)]


@router.get("")
def review_page(request: Request, caller: Reviewer, system: TheSystem, scope: TheScope) -> Response:
    with system.database.connection() as transaction:
        question = queue.hand_out(transaction, caller.name, scope, system.settings.console.sample_share)
    with system.database.connection() as connection:
        exhibit = question and exhibit_for(connection, question)
        waiting, progress = queue.waiting(connection), queue.progress(connection, caller.name)
        feeds = [each.feed for each in feed_counts(connection)]
    by_task = dict.fromkeys(TASKS, 0)
    for each in waiting:
        by_task[each.task] = by_task.get(each.task, 0) + each.items * (scope.feed in (None, each.feed))
    return render(
        request,
        "review.html",
        question=question,
        exhibit=exhibit,
        scope=vars(scope),
        waiting=by_task,
        feeds=feeds,
        progress=progress,
    )


@router.post("")
def answer(
    request: Request,
    caller: Reviewer,
    system: TheSystem,
    scope: TheScope,
    question: Annotated[UUID, Form()],
    answer: Annotated[Literal["yes", "no", "skip"], Form()],
    note: Note = None,
) -> Response:
    present = None if answer == "skip" else answer == "yes"
    with system.database.connection() as transaction:
        asked = queue.answer(transaction, caller.name, question, present, note)
    if not asked:
        notice = "that one was answered already, and the first answer stands"
    elif present is None:
        notice = "skipped"
    else:
        words = task_words(asked.task)
        verdict = "overturned" if present == asked.sampled else "confirmed"
        notice = f"{verdict}: {(words.yes if present else words.no).lower()}"
    return go_to(request, link("/review", vars(scope)), notice)


@router.post("/undo")
def undo(request: Request, caller: Reviewer, system: TheSystem, scope: TheScope) -> Response:
    with system.database.connection() as transaction:
        undone = queue.undo_last(transaction, caller.name)
    return go_to(
        request, link("/review", vars(scope)), "taken back" if undone else "there is nothing to undo"
    )


@router.post("/skipped")
def bring_back_skipped(request: Request, caller: Reviewer, system: TheSystem, scope: TheScope) -> Response:
    with system.database.connection() as transaction:
        queue.bring_back_skipped(transaction, caller.name)
    return go_to(request, link("/review", vars(scope)))
