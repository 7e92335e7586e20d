"""Add messages to their viewings, in the transaction that records their items."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self
from uuid import UUID

import numpy as np
from psycopg import Connection
from psycopg.rows import dict_row

from schemas.messages import Webcam
from schemas.panel import PanelSettings
from stream.items import Item
from stream.panel import samples
from stream.panel.switching import Switch, Switcher
from stream.store.acceptance import unanalysed
from stream.store.queries import queries_beside
from stream.store.recording import record
from stream.workbench import Arrival
from workers.analysis.jobs import Findings, Outcome, Rejection
from workers.recommender.running import Running

SQL = queries_beside(__file__)

NO_CONSENT = Rejection("no consent is on record for its viewing; begin viewings through a viewer's link")
TOO_LATE = Rejection("its viewing had already ended")


@dataclass(frozen=True)
class Viewing:
    viewing: UUID
    viewer: str
    advert: str
    status: Literal["watching", "finished", "abandoned"]
    rating: int | None
    running: Running

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        own = {name: row.pop(name) for name in ("viewing", "viewer", "advert", "status", "rating")}
        row["change_sum"] = np.frombuffer(row["change_sum"], "<f4")
        return cls(**own, running=Running(**row))

    def as_row(self) -> dict[str, object]:
        return (
            vars(self) | vars(self.running) | {"change_sum": self.running.change_sum.astype("<f4").tobytes()}
        )

    def after(self, message: Webcam, outcome: Outcome, settings: PanelSettings) -> tuple[Self, Outcome]:
        if isinstance(outcome, Rejection):
            return self, outcome
        if not message.frame:
            return replace(self, status="finished", rating=self.rating or message.rating), outcome
        if self.status != "watching":
            return self, TOO_LATE
        if not outcome.reaction:
            return self, outcome
        running = self.running.after(message.sample, outcome.reaction)
        detection, card = running.report(message.sample, outcome.reaction, settings)
        return replace(self, running=running), Findings((detection,), (card,))


class Panel:
    """What the webcam agent does before and after it analyses."""

    def __init__(self, settings: PanelSettings) -> None:
        self._settings = settings
        self._switcher = Switcher(settings)

    def admit(self, connection: Connection, arrivals: Sequence[Arrival]) -> list[Arrival]:
        """Frames without consent are rejected before anything decodes them."""
        asked = _viewings_of(arrival.item for arrival in arrivals)
        consented = {viewing for (viewing,) in connection.execute(SQL["consented"], [asked])}
        return [
            arrival
            if consented.issuperset(_viewings_of([arrival.item]))
            else Arrival(arrival.item, NO_CONSENT)
            for arrival in arrivals
        ]

    def record(self, transaction: Connection, answers: Sequence[tuple[Item, Outcome]]) -> bool:
        """Returns whether a switch or a rejection may be waiting in the outbox."""
        rows = transaction.cursor(row_factory=dict_row).execute(
            SQL["lock"], [_viewings_of(item for item, _ in answers)], binary=True
        )
        viewings = {viewing.viewing: viewing for viewing in map(Viewing.from_row, rows)}
        outcomes = {item.key: outcome for item, outcome in answers}
        final: list[tuple[Item, Outcome]] = []
        owners: list[tuple[Item, str]] = []
        switches: dict[UUID, Switch] = {}
        # Asked again under the lock, because another agent may have counted them meanwhile.
        for item in unanalysed(transaction, [item for item, _ in answers]):
            message, outcome = item.message, outcomes[item.key]
            if isinstance(message, Webcam) and message.viewing in viewings:
                viewing, outcome = viewings[message.viewing].after(message, outcome, self._settings)
                viewings[message.viewing] = viewing
                owners.append((item, viewing.viewer))
                if switch := _switch(viewing, outcome):
                    switches.setdefault(viewing.viewing, switch)
            elif message:
                outcome = NO_CONSENT
            final.append((item, outcome))
        record(transaction, final)
        samples.attribute(transaction, owners)
        # Before saving, or a rating that came after its switch, in the same batch, would sway the advice.
        self._switcher.publish(transaction, list(switches.values()))
        for viewing in viewings.values():  # After `executemany`, Postgres does not time an idle transaction.
            transaction.execute(SQL["save"], viewing.as_row())
        return bool(switches) or any(isinstance(outcome, Rejection) for _, outcome in final)


def _viewings_of(items: Iterable[Item]) -> list[UUID]:
    return [item.message.viewing for item in items if isinstance(item.message, Webcam)]


def _switch(viewing: Viewing, outcome: Outcome) -> Switch | None:
    if isinstance(outcome, Findings) and outcome.detections and outcome.detections[0].flagged:
        return Switch(
            viewing.viewing, viewing.viewer, viewing.advert, viewing.running.series, outcome.detections[0]
        )
    return None
