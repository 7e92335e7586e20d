"""Recommend other adverts, once for each viewing."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID

from psycopg import Connection
from psycopg.rows import args_row

from schemas.detections import Detection
from schemas.panel import PanelSettings
from schemas.viewings import Recommendation
from stream.panel import catalogue
from stream.store import outbox
from stream.store.queries import queries_beside
from workers.recommender.history import History, PastViewing
from workers.recommender.suggestions import METHODS, Question

SQL = queries_beside(__file__)

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Switch:
    viewing: UUID
    viewer: str
    advert: str
    series: bytes
    cause: Detection


class Switcher:
    """It keeps a copy of the past viewings in memory, and brings that up to date before each use."""

    def __init__(self, settings: PanelSettings) -> None:
        self._settings = settings
        self._history, self._erased, self._read_at = History(), 0, _LONG_AGO

    def publish(self, transaction: Connection, switches: Sequence[Switch]) -> None:
        """The caller holds the locks of their viewings."""
        if not switches:
            return
        switched = set(transaction.execute(SQL["switched"], [[switch.viewing for switch in switches]]))
        for switch in switches:
            if (switch.viewing,) not in switched:
                recommendation = self.recommend(transaction, switch)
                transaction.execute(SQL["add"], [switch.viewing, recommendation.model_dump_json()])
                outbox.put(
                    transaction, [outbox.Letter("recommendations", str(switch.viewing), recommendation)]
                )

    def recommend(self, connection: Connection, switch: Switch) -> Recommendation:
        self._refresh(connection)
        ratings: dict[str, int] = dict(connection.execute(SQL["own_ratings"], [switch.viewer]).fetchall())
        unseen = catalogue.unseen(connection, switch.viewer)
        question = Question(switch.viewer, switch.advert, switch.series, ratings, unseen)
        return Recommendation(
            viewing=switch.viewing,
            advert=switch.advert,
            offset_s=switch.cause.start_s or 0,
            suggestions=tuple(METHODS[self._settings.method](self._history, question)[: self._settings.top]),
            method=self._settings.method,
            model=switch.cause.model,
        )

    def _refresh(self, connection: Connection) -> None:
        [(erased, now)] = connection.execute(SQL["erased"])
        if erased != self._erased:
            self._history, self._erased, self._read_at = History(), erased, _LONG_AGO
        past = connection.cursor(row_factory=args_row(PastViewing)).execute(
            SQL["past"], [self._read_at], binary=True
        )
        self._history.put(past.fetchall())
        self._read_at = now
