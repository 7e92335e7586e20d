"""Check every row and file against the log, and the log against its checkpoints."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import UUID

from psycopg import Connection
from pydantic import ValidationError

from schemas.errors import UnreadableError
from schemas.messages import Stored
from stream.audit.checkpoints import Checkpoint
from stream.audit.entries import NO_CONTENT, Entry, commitment_to, differences, hash_of, read_entries
from stream.audit.log import Leaf, all_leaves, latest_checkpoint, origin_of
from stream.audit.merkle import HASH_BYTES, Tree
from stream.audit.signer import Signer
from stream.store.archive import Archive
from stream.store.database import Database, name_snapshot, one_snapshot
from stream.store.media import NOT_STORED, digest_of_stream
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

READERS = 3


class _Checked(NamedTuple):
    leaves: list[Leaf]
    faults: list[str]
    detections: int


@dataclass
class Verification:
    """Run `faults`. The fields below `show` then say how much was checked."""

    archive: Archive
    earlier: Sequence[Checkpoint] = ()
    signer: str | None = None
    """Unset, this machine's key if it has one."""
    media: bool = True
    show: Callable[[int, int], None] = lambda done, total: None

    checkpoint: Checkpoint | None = field(default=None, init=False)
    detections: int = field(default=0, init=False)
    files: int = field(default=0, init=False)
    waiting: int = field(default=0, init=False)

    def faults(self) -> Iterator[str]:
        self.archive.media.check_present()
        with self.archive.database.connection() as transaction:
            home = Signer(self.archive.settings, origin_of(transaction))
        own = home.last_signed()  # Before the snapshot, which must not be older than it.
        with one_snapshot(self.archive.database) as snapshot:
            self.checkpoint = latest_checkpoint(snapshot)
            [(self.waiting,)] = snapshot.execute(SQL["waiting"])
            yield from self._signature_faults(self.signer or home.fingerprint())
            yield from self._log_faults(snapshot, [*self.earlier, *filter(None, [own, self.checkpoint])])
            for kind, key in snapshot.cursor().stream(SQL["unlogged"]):
                yield f"{kind} {key} was inserted"
            if self.media:
                yield from self._file_faults(snapshot)

    def _signature_faults(self, signer: str | None) -> Iterator[str]:
        if not self.checkpoint:
            if self.signer:
                yield f"nothing is signed by {self.signer}: the log is empty"
        elif not self.checkpoint.is_signed:
            yield "the last checkpoint does not match its signature"
        elif signer and self.checkpoint.signer != signer:
            yield f"the log is signed by {self.checkpoint.signer}, and not by {signer}"

    def _log_faults(self, snapshot: Connection, checkpoints: Sequence[Checkpoint]) -> Iterator[str]:
        replay = _Replay(snapshot, dict.fromkeys(checkpoint.size for checkpoint in checkpoints))
        signed = self.checkpoint.size if self.checkpoint else 0
        for leaves, faults, detections in _checked_rows(self.archive.database, snapshot):
            self.detections += detections
            yield from faults
            yield from replay.faults(leaves)
            self.show(replay.end, signed)
        if replay.end > signed:
            yield f"no checkpoint covers the log's entries from {signed} on"
        for checkpoint in dict.fromkeys(checkpoints):
            named = f"the checkpoint of {checkpoint.signed_at:%F %T %Z} with {checkpoint.size} entries"
            if checkpoint.origin != origin_of(snapshot):
                yield f"{named} is of another log, {checkpoint.origin}"
            elif checkpoint.size > replay.end:
                yield f"the log was truncated to {replay.end} entries since {named}"
            elif checkpoint.size and replay.roots[checkpoint.size] != checkpoint.root:
                yield f"the log was rewritten since {named}"

    def _file_faults(self, snapshot: Connection) -> Iterator[str]:
        for sha256, item in snapshot.cursor("files").execute(SQL["files"], [NOT_STORED]):
            self.files += 1
            try:
                with self.archive.media.open(Stored(sha256=sha256)) as file:
                    if digest_of_stream(file) != sha256:
                        yield f"file {sha256} of item {item} was changed"
            except (UnreadableError, ValidationError):
                if not self._erased_meanwhile(item):
                    yield f"file {sha256} of item {item} is missing"

    def _erased_meanwhile(self, item: UUID) -> bool:
        with self.archive.database.connection() as transaction:
            return transaction.execute(SQL["has_tombstone"], [item]).fetchone() is not None


def _checked_rows(database: Database, snapshot: Connection) -> Iterator[_Checked]:
    """In order. Several stretches are under way at once, so that Postgres reads while Python hashes."""
    moment = name_snapshot(snapshot)

    def check(leaves: list[Leaf]) -> _Checked:
        with one_snapshot(database, moment) as same:
            entries = read_entries(same, ((leaf.kind, leaf.key) for leaf in leaves))
            faults = list(row_faults(same, leaves, entries))
        return _Checked(leaves, faults, sum(entry.facts.count("\n") for entry in entries.values()))

    under_way: deque[Future[_Checked]] = deque()
    with ThreadPoolExecutor(READERS) as readers:
        for leaves in all_leaves(snapshot):
            under_way.append(readers.submit(check, leaves))
            if len(under_way) > READERS:
                yield under_way.popleft().result()
        yield from (each.result() for each in under_way)


@dataclass
class _Replay:
    """Builds the tree again. It tells only of the first break, which all later hashes repeat."""

    snapshot: Connection
    roots: dict[int, bytes | None]
    """Filled in for these sizes."""
    tree: Tree = field(default_factory=Tree)
    end: int = 0
    good: int = 0
    broken: bool = False

    def faults(self, leaves: Sequence[Leaf]) -> Iterator[str]:
        between = [self.end, leaves[-1].position + 1]
        signed: dict[int, bytes] = dict(self.snapshot.execute(SQL["checkpoints_between"], between).fetchall())
        for leaf in leaves:
            if leaf.position != self.end:
                self.broken = True
                yield f"the log's entries {self.end} to {leaf.position - 1} were deleted"
            self.end = leaf.position + 1
            holds = self.tree.append(leaf.hashes[:HASH_BYTES]) == leaf.hashes
            if self.end in self.roots:
                self.roots[self.end] = self.tree.root
            if self.end in signed:
                holds &= signed[self.end] == self.tree.root
            if not holds and not self.broken:
                self.broken = True
                yield f"the log was rewritten among its entries {self.good} to {leaf.position}"
            if self.end in signed:
                self.good = self.end


def row_faults(
    snapshot: Connection, leaves: Sequence[Leaf], entries: dict[tuple[str, str], Entry]
) -> Iterator[str]:
    unsalted = [leaf.item for leaf in leaves if leaf.salt is None]
    erased = {item for (item,) in snapshot.execute(SQL["erased_among"], [unsalted])} if unsalted else set()
    for leaf in leaves:
        entry = entries.get((leaf.kind, leaf.key))
        for row, change in _changes(leaf, entry, erased).items():
            name = f"detection {row}" if row else f"{leaf.kind} {leaf.key}"
            about = f" of item {leaf.item}" if leaf.item and leaf.kind != "item" else ""
            yield f"{name}{about} was {change}"


def _changes(leaf: Leaf, entry: Entry | None, erased: set[UUID]) -> dict[int, str]:
    """What happened to each detection, and under 0 to the entry's own row."""
    if not entry:
        return {0: "deleted"}
    changes = {}
    if leaf.salt is None:
        if entry.item not in erased:
            changes = {0: "erased with no tombstone"}
        elif entry.content != NO_CONTENT:
            changes = {0: "given content after its erasure"}
    elif commitment_to(entry.content, leaf.salt) != leaf.commitment:
        lines = differences(leaf.content_marks or b"", entry.content)
        changes = dict.fromkeys(lines or [0], "changed")
    if hash_of(leaf.position, leaf.kind, entry.facts, leaf.commitment) != leaf.hashes[:HASH_BYTES]:
        moved = {0: f"reordered, or its leaf {leaf.position} in the log was changed"}
        changes |= differences(leaf.fact_marks, entry.facts) or moved
    elif entry.item != leaf.item:
        changes[0] = "filed under another item"
    return changes
