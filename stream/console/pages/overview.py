"""The first page: feeds, agents and flags."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import get_args

from fastapi import APIRouter, Request, Response
from psycopg.rows import class_row

from schemas.values import Kind
from stream.console.access import Reader, TheSystem
from stream.console.rendering import render
from stream.console.review.queue import waiting
from stream.console.trends import PERIODS, PeriodName, trends
from stream.console.workshop import TheWorkshop
from stream.store.presence import running_agents
from stream.store.queries import queries_beside
from stream.store.status import feed_counts

SQL = queries_beside(__file__)

router = APIRouter()


@dataclass(frozen=True)
class Health:
    feed: str
    source: str
    status: str
    silent_since: datetime | None
    trouble: str | None


@router.get("/")
def overview(
    request: Request, _: Reader, system: TheSystem, workshop: TheWorkshop, period: PeriodName = "month"
) -> Response:
    with system.database.connection() as connection:
        counts = {feed.feed: feed for feed in feed_counts(connection)}
        watched = connection.cursor(row_factory=class_row(Health)).execute(SQL["health"]).fetchall()
        agents, queue = running_agents(connection), waiting(connection)
        flags = trends(connection, PERIODS[period])
    health = {each.feed: each for each in watched if system.settings.feed(each.feed).source}
    to_review: Counter[tuple[str, str]] = Counter()
    for each in queue:
        to_review.update({("feed", each.feed): each.items, ("task", each.task): each.items})
    return render(
        request,
        "overview.html",
        feeds=sorted(counts.keys() | health.keys(), key=str.casefold),
        counts=counts,
        health=health,
        to_review=to_review,
        agents={kind: kind in agents for kind in get_args(Kind)},
        lag=workshop.lag.read(),
        trends=flags,
        periods=PERIODS,
        period=period,
    )
