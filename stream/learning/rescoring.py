"""Run the live models over the archive, the newest items first and a few at a time.

Only those few are ever on Kafka, so stopping the command stops the work.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import accumulate
from typing import NamedTuple
from uuid import UUID

from psycopg.rows import class_row
from psycopg.types.json import Jsonb

from schemas.messages import PIECE_SECONDS
from schemas.values import Frozen, Task
from stream.ingest.retrying import run_again, wait_for
from stream.ingest.staffing import Staff
from stream.learning.cases import KINDS
from stream.outages import patiently
from stream.store.queries import queries_beside
from stream.system import System

SQL = queries_beside(__file__)

WINDOW = 200
"""About how many pages, posts or minutes of video are sent at once."""


class Scope(Frozen):
    task: Task | None = None
    """Chooses the kinds of item. Every detector of that kind runs."""
    feed: str | None = None
    since: datetime | None = None
    before: datetime | None = None
    reviewed: bool = False


@dataclass
class Rescored:
    scored: int = 0
    rejected: int = 0
    skipped: int = 0
    """Those whose files retention has deleted."""


class _Due(NamedTuple):
    item: UUID
    received_at: datetime
    pieces: int


def rescore(system: System, scope: Scope, *, alerts: bool, show: Callable[[Rescored], None]) -> Rescored:
    """Called again with the same scope, it goes on where it was stopped."""
    key, tally = {"scope": Jsonb(scope.model_dump(mode="json"))}, Rescored()
    execute = partial(_execute, system)
    execute("drop_outdated", key)
    execute("begin", key)
    with closing(Staff(system)) as staff:
        while window := patiently(partial(_next_window, system, key | dict(scope))):
            items = [due.item for due in window]
            if alerts:
                execute("want_alerts", [items])
            rerun = run_again(system, items)
            rejected = wait_for(staff, rerun)
            execute("want_no_alerts", [items])
            execute("advance", key | {"at": window[-1].received_at, "item": window[-1].item})
            tally.scored += len(rerun.attempts) - rejected
            tally.rejected += rejected
            tally.skipped += rerun.skipped
            show(tally)
    execute("end", key)
    return tally


def _next_window(system: System, scope: dict[str, object]) -> list[_Due]:
    kinds = KINDS.get(str(scope["task"]), KINDS["smoking"])
    asked = scope | {"kinds": kinds, "piece_s": PIECE_SECONDS, "most": WINDOW}
    with system.database.connection() as connection:
        rows = connection.cursor(row_factory=class_row(_Due)).execute(SQL["remaining"], asked).fetchall()
    before = accumulate((due.pieces for due in rows), initial=0)
    return [due for due, pieces in zip(rows, before, strict=False) if pieces < WINDOW]


def _execute(system: System, query: str, parameters: Sequence[object] | Mapping[str, object]) -> None:
    def transact() -> None:
        with system.database.connection() as transaction:
            transaction.execute(SQL[query], parameters)

    patiently(transact)
