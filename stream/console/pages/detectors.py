"""Saved searches: try one on the archive, keep it, and let it run on live feeds."""

from typing import Annotated

import numpy as np
from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response
from pydantic import Field

from schemas.values import Label
from stream.console.access import Reader, Reviewer, TheSystem
from stream.console.rendering import go_to, render
from stream.console.sought import SoughtFields
from stream.console.workshop import TheWorkshop
from stream.search import saved
from stream.search.trial import try_on_archive
from stream.system import System

router = APIRouter(prefix="/detectors")

Threshold = Annotated[float, Field(gt=0, lt=1)]

BINS = 60


class DraftFields(SoughtFields):
    threshold: Threshold | None = None


class SavingFields(SoughtFields):
    name: Label
    threshold: Threshold


def _saved(_: Reader, system: TheSystem, name: str) -> saved.SavedSearch:
    with system.database.connection() as connection:
        for search in saved.saved_searches(connection):
            if search.name == name:
                return search
    raise HTTPException(404, "there is no detector of that name")


TheSaved = Annotated[saved.SavedSearch, Depends(_saved)]


@router.get("")
def detectors_page(request: Request, _: Reader, system: TheSystem) -> Response:
    with system.database.connection() as connection:
        return render(request, "detectors.html", searches=saved.saved_searches(connection))


@router.post("")
def save(
    request: Request,
    caller: Reviewer,
    system: TheSystem,
    workshop: TheWorkshop,
    asked: Annotated[SavingFields, Form()],
) -> Response:
    sought = asked.sought(system, workshop)
    with system.database.connection() as transaction:
        name = saved.save(transaction, asked.name, sought, asked.threshold, caller.name)
    return go_to(
        request, f"/detectors/saved/{name}", "saved. It does not run on live feeds until you start it"
    )


@router.get("/draft")
def draft_page(
    request: Request,
    _: Reader,
    system: TheSystem,
    workshop: TheWorkshop,
    asked: Annotated[DraftFields, Query()],
) -> Response:
    return _trial(
        request, system, asked.sought(system, workshop), asked.threshold, search=None, given=asked.given
    )


@router.get("/saved/{name}")
def saved_page(
    request: Request,
    system: TheSystem,
    search: TheSaved,
    threshold: Annotated[Threshold | None, Query()] = None,
) -> Response:
    return _trial(request, system, search.sought, threshold or search.threshold, search=search, given={})


@router.post("/saved/{name}")
def adjust(
    request: Request,
    _: Reviewer,
    system: TheSystem,
    search: TheSaved,
    threshold: Annotated[Threshold, Form()],
    live: Annotated[bool, Form()],
) -> Response:
    with system.database.connection() as transaction:
        saved.adjust(transaction, search.name, threshold, live)
    state = "runs on live feeds" if live else "is not running"
    return go_to(
        request, f"/detectors/saved/{search.name}", f"it {state}, with a threshold of {threshold:.3f}"
    )


@router.post("/saved/{name}/remove")
def remove(request: Request, _: Reviewer, system: TheSystem, search: TheSaved) -> Response:
    with system.database.connection() as transaction:
        saved.remove(transaction, search.name)
    return go_to(request, "/detectors", f"the detector {search.name} is removed; its flags stay on record")


def _trial(
    request: Request, system: System, sought: saved.Sought, threshold: float | None, **values: object
) -> Response:
    with system.database.connection() as connection:
        trial = try_on_archive(connection, sought.vector, threshold)
    spread = [trial.threshold, *trial.similarities]
    counts, edges = np.histogram(trial.similarities, BINS, (min(spread) - 0.01, max(spread) + 0.01))
    return render(
        request,
        "trial.html",
        sought=sought,
        trial=trial,
        counts=counts.tolist(),
        edges=edges.tolist(),
        **values,
    )
