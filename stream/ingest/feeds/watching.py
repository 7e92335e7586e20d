"""Keep one source running: commit what it brings, wait for the agents and the disk, and try again."""

import logging
import random
import shutil
import threading
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from psycopg import Connection, Error

from schemas.errors import ServiceError
from schemas.values import storable
from stream.audit.disk import lack_of_room
from stream.ingest.feeds.claims import Claims
from stream.ingest.feeds.source import Feed, FeedError, Haul, Source
from stream.ingest.sending import admitted, enqueue
from stream.outages import OUTAGES, patiently
from stream.store.queries import queries_beside
from stream.system import System

SQL = queries_beside(__file__)

PAUSE_S = 2
STANDBY_S = 5
AGENTS_LAG = "the agents are behind"
NO_POSTGRES = "Postgres cannot be reached"
NOT_WATCHED = "the feed was not being watched"
SKIPPED = "the stream left this stretch out"

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Shift:
    """What the feeds of one process share."""

    system: System
    claims: Claims
    accepted: threading.Event = field(default_factory=threading.Event)
    stopped: threading.Event = field(default_factory=threading.Event)


class Watch:
    def __init__(self, shift: Shift, feed: Feed, source: Source) -> None:
        self._shift, self._feed, self._source = shift, feed, source
        self._failures = 0
        self._trouble: str | None = NOT_WATCHED
        """The latest reason why the source went unheard, which explains the air time that it missed."""
        self._hindrance: str | None = None
        """Why we kept the source waiting. It explains all that is missed until the source has caught up."""

    def run(self) -> None:
        """Until the shift is stopped. No failure ends it."""
        wait_s = 0.0
        while not self._shift.stopped.wait(wait_s):
            try:
                wait_s = self._read()
            except Exception as error:
                wait_s = self._note_failure(error)

    def _read(self) -> float:
        """Returns how long to wait before reading again."""
        if not self._holds():
            return STANDBY_S
        if self._lacks_room():
            return PAUSE_S
        with self._shift.system.database.connection() as transaction:
            for query in ("forget_other_source", "begin"):
                self._ask(
                    transaction, query, source=self._feed.settings.source, seconds=self._source.patience_s
                )
            marks = dict(self._ask(transaction, "marks"))
        shutil.rmtree(self._feed.spool, ignore_errors=True)  # What a killed process left.
        with closing(self._source.read(marks)) as hauls:
            for haul in hauls:
                if not (self._keep(haul, marks) and self._rest(haul)):
                    break
        return 0

    def _keep(self, haul: Haul, marks: dict[str, str]) -> bool:
        """False if another process has taken the feed over."""
        if haul.rest_s > 0:
            self._hindrance = None
        if not (haul.heard or haul.arrivals or haul.marks):
            return True
        if not self._patiently(partial(self._commit, haul)):
            return False
        for key, value in haul.marks.items():
            if value is None:
                marks.pop(key, None)
            else:
                marks[key] = value
        if haul.heard:
            self._failures, self._trouble = 0, None
        if haul.arrivals:
            self._shift.accepted.set()
        return True

    def _patiently(self, step: Callable[[], bool]) -> bool:
        try:
            return step()
        except OUTAGES:
            self._hindrance = NO_POSTGRES
            return patiently(step, seconds=None)

    def _commit(self, haul: Haul) -> bool:
        if not self._holds():
            return False
        system = self._shift.system
        arrivals = admitted(system, haul.arrivals)
        with system.database.connection() as transaction:
            if arrivals:
                enqueue(transaction, arrivals, is_live=self._feed.settings.source != "folder")
            if haul.marks:
                self._ask(transaction, "move_marks", keys=[*haul.marks], values=[*haul.marks.values()])
            if haul.missed:
                start, end = haul.missed
                reason = self._hindrance or self._trouble or SKIPPED
                self._ask(transaction, "missed", start=start, end=end, reason=reason)
            if haul.heard:
                self._ask(transaction, "heard", seconds=self._source.patience_s + haul.rest_s + haul.busy_s)
        return True

    def _rest(self, haul: Haul) -> bool:
        """False if the source must stop. Behind slow agents it only waits, and ffmpeg goes on recording."""
        stopped = self._shift.stopped
        while len(haul.arrivals) > 0 and self._patiently(self._is_backed_up):
            if stopped.wait(PAUSE_S) or self._lacks_room():
                return False
        return not (stopped.wait(max(0, haul.rest_s)) or self._lacks_room())

    def _is_backed_up(self) -> bool:
        with self._shift.system.database.connection() as transaction:
            [(is_backed_up,)] = self._ask(transaction, "is_backed_up", backlog=self._feed.settings.backlog)
            if is_backed_up:
                self._pause(transaction, AGENTS_LAG)
        return bool(is_backed_up)

    def _lacks_room(self) -> bool:
        if why := lack_of_room(self._shift.system.settings):
            with self._shift.system.database.connection() as transaction:
                self._ask(transaction, "begin", source=self._feed.settings.source, seconds=PAUSE_S)
                self._pause(transaction, why)
        return bool(why)

    def _pause(self, transaction: Connection, why: str) -> None:
        self._hindrance = why
        self._ask(transaction, "paused", why=why, seconds=self._source.patience_s)

    def _note_failure(self, error: Exception) -> float:
        reason = storable(_describe(error))[:500]
        if reason != self._trouble:
            is_foreseen = isinstance(error, (FeedError, ServiceError, OSError, *OUTAGES))
            where = "" if is_foreseen else "\n" + "".join(traceback.format_tb(error.__traceback__))
            log.warning("feed %s: %s%s", self._feed.name, reason, where)
        self._failures, self._trouble = self._failures + 1, reason
        with suppress(Error), self._shift.system.database.connection() as transaction:
            self._ask(transaction, "failed", error=reason)
        back_off_s = min(2 ** min(self._failures - 2, 12), self._source.patience_s / 4)
        return max(back_off_s * random.uniform(0.7, 1), error.wait_s if isinstance(error, FeedError) else 0)

    def _holds(self) -> bool:
        return self._shift.claims.holds(self._feed.name)

    def _ask(self, transaction: Connection, query: str, **values: object) -> list[Any]:
        cursor = transaction.execute(SQL[query], {"feed": self._feed.name, **values})
        return cursor.fetchall() if cursor.description else []


def _describe(error: Exception) -> str:
    """Only our own words: those of an unforeseen error may quote the feed's address."""
    if isinstance(error, FeedError | ServiceError):
        return str(error)
    if isinstance(error, OUTAGES):
        return NO_POSTGRES
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return f"it failed with {type(error).__name__}; the log says where"
