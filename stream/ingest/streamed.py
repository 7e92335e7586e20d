"""`send` and `run`: hand files to the system, and wait for what becomes of them."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple
from uuid import UUID

from schemas.results import Result
from schemas.values import Kind, storable
from stream.ingest.files import Reading, read_file
from stream.ingest.sending import BATCH, send
from stream.ingest.staffing import Staff
from stream.kafka.topics import lag
from stream.outages import patiently
from stream.panel.recordings import keep_recordings
from stream.store import results
from stream.system import System
from stream.workbench import Arrival, Workbench
from workers.analysis.analyst import Analyst

BATCH_SECONDS = 0.2
"""While the sender gathers a batch, the agents may have nothing to do."""
STALL_SECONDS = 30

Show = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class Receipt:
    """An accepted item."""

    file: str
    item: UUID
    kind: Kind
    part: int
    pieces: int
    rejection: str | None


def send_files(system: System, files: Sequence[str], reading: Reading, show: Show) -> Iterator[list[Receipt]]:
    """Receipts for each batch, once it is safe. `show` is told how many files are done."""
    if reading.kind == "webcam":  # Faces must not be stored, so a recording is scored here and not sent.
        for file, item, reason in keep_recordings(system, files, reading.origin):
            yield [Receipt(storable(file), item, "webcam", 1, 1, reason)]
        return
    with closing(Analyst(system.settings.models)) as analyst:
        bench = Workbench(system.settings, system.identifier, system.media, analyst)
        batch: list[tuple[str, Arrival]] = []
        due = time.monotonic()
        for done, file in enumerate(files):
            show(done, len(files))
            for arrival in read_file(bench, Path(file), reading):
                batch.append((file, arrival))
                if arrival.item.is_last_piece and (len(batch) >= BATCH or time.monotonic() >= due):
                    yield _send(system, batch)
                    batch, due = [], time.monotonic() + BATCH_SECONDS
        yield _send(system, batch)


def _send(system: System, batch: Sequence[tuple[str, Arrival]]) -> list[Receipt]:
    settled = send(system, [arrival for _, arrival in batch])
    return [
        Receipt(
            storable(file),
            item.id,
            item.kind,
            item.part,
            item.pieces,
            each.rejection.reason if each.rejection else None,
        )
        for (file, _), each in zip(batch, settled, strict=True)
        if (item := each.item).key[2] == 0
    ]


def run_files(
    system: System, files: Sequence[str], reading: Reading, show_sent: Show, show_scored: Show
) -> Generator[Result, None, None]:
    """Results in the order of the files. Agents that nobody else runs are run meanwhile."""
    with closing(Staff(system)) as staff:
        waiting: deque[Receipt] = deque()
        for receipts in send_files(system, files, reading, show_sent):
            waiting.extend(receipts)
            staff.provide(patiently(partial(_look, system, receipts)).unfinished)
        done, total = 0, sum(receipt.pieces for receipt in waiting)
        moved_at = time.monotonic()
        while waiting:
            progress = patiently(partial(_look, system, list(islice(waiting, BATCH))))
            show_scored(done + progress.pieces, total)
            for result in patiently(partial(_results, system, progress.ready)):
                receipt = waiting.popleft()
                done, moved_at = done + receipt.pieces, time.monotonic()
                yield result.model_copy(update={"source": receipt.file, "part": receipt.part})
            if progress.unfinished:
                staff.await_work(progress.unfinished)
            if time.monotonic() - moved_at > STALL_SECONDS:
                patiently(partial(lag, system.broker, system.settings))  # Fails if Kafka stays away.
                moved_at = time.monotonic()


class _Progress(NamedTuple):
    pieces: int
    """How many are analysed."""
    ready: list[UUID]
    """The items before the first one that has no outcome."""
    unfinished: set[Kind]


def _look(system: System, receipts: Sequence[Receipt]) -> _Progress:
    items = [receipt.item for receipt in receipts]
    with system.database.connection() as connection:
        pieces, ended = results.progress(connection, items)
    return _Progress(
        sum(pieces[item] for item in items),
        list(takewhile(ended.__contains__, items)),
        {receipt.kind for receipt in receipts if receipt.item not in ended},
    )


def _results(system: System, items: Sequence[UUID]) -> list[Result]:
    if not items:
        return []
    with system.database.connection() as connection:
        found = results.results(connection, items)
    return [found[item] for item in items]
