"""Read the Merkle log."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from psycopg import Connection
from psycopg.rows import args_row

from stream.audit.checkpoints import Checkpoint
from stream.audit.merkle import HASH_BYTES, Tree, full_subtrees, is_included, root_of, siblings
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


class Leaf(NamedTuple):
    position: int
    item: UUID | None
    kind: str
    key: str
    hashes: bytes
    commitment: bytes
    fact_marks: bytes
    salt: bytes | None
    content_marks: bytes | None


def lock_log(transaction: Connection, wait: bool = True) -> bool:
    """Sealing, erasing and holding take turns. Nothing that agents record needs this lock."""
    return transaction.execute(SQL["lock" if wait else "try_lock"]).fetchone() != (False,)


def origin_of(connection: Connection) -> str:
    [(origin,)] = connection.execute(SQL["origin"])
    return str(origin)


def latest_checkpoint(connection: Connection) -> Checkpoint | None:
    row = connection.execute(SQL["latest"]).fetchone()
    return Checkpoint(origin_of(connection), *row) if row else None


def tree_at(connection: Connection, size: int) -> Tree:
    """The tree of the first `size` leaves, from stored hashes. If one is missing, its root is wrong."""
    [peaks] = _peaks(connection, [range(size)])
    return Tree(size, peaks)


def extends(connection: Connection, tree: Tree, earlier: Checkpoint) -> bool:
    """Whether the checkpoint's leaves begin this tree. Each stored hash is tied to both roots."""
    if not 0 < earlier.size <= tree.size:
        return earlier.size == 0
    last = earlier.size - 1
    [[leaf]] = _peaks(connection, [range(last, last + 1)])
    proof = inclusion_proof(connection, last, tree.size)
    before = [
        other for leaves, other in zip(siblings(last, tree.size), proof, strict=True) if leaves.start < last
    ]
    return (
        is_included(leaf, last, proof, tree.size, tree.root)
        and root_of([*before[::-1], leaf]) == earlier.root
    )


def inclusion_proof(connection: Connection, position: int, size: int) -> list[bytes]:
    return [root_of(peaks) for peaks in _peaks(connection, siblings(position, size))]


def leaves_about(connection: Connection, items: Sequence[UUID]) -> list[Leaf]:
    """With those of the models that analysed them."""
    cursor = connection.cursor(row_factory=args_row(Leaf))
    return cursor.execute(SQL["leaves_about"], {"items": items}).fetchall()


def all_leaves(connection: Connection, at_once: int = 1_000) -> Iterator[list[Leaf]]:
    cursor, after = connection.cursor(row_factory=args_row(Leaf), binary=True), -1
    while leaves := cursor.execute(SQL["leaves_after"], [after, at_once]).fetchall():
        yield leaves
        after = leaves[-1].position


def _peaks(connection: Connection, stretches: Sequence[range]) -> list[list[bytes]]:
    subtrees = [full_subtrees(stretch) for stretch in stretches]
    ends = [end for each in subtrees for end, _ in each]
    stored: dict[int, bytes] = defaultdict(bytes, connection.execute(SQL["hashes"], [ends]).fetchall())
    return [[stored[end][height * HASH_BYTES :][:HASH_BYTES] for end, height in each] for each in subtrees]
