"""Rows of the record, as the leaves of the log see them.

An entry has facts, which stay for ever, and content, which can be erased. Its leaf holds the facts and a
salted hash of the content. Erasure destroys the salt too: the leaf still verifies, and confirms no guess.
"""

import struct
import zlib
from collections import defaultdict
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple
from uuid import UUID

from psycopg import Connection
from psycopg.rows import args_row

from stream.audit.merkle import leaf_hash
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

KINDS = SQL.keys() - {"pin_formats"}
KEPT_DETAIL = ["industry", "source_type", "form", "product", "start", "end"]
"""The keys of a detection's detail that are facts, as counts rest on them. Old hashes depend on this list."""
NO_CONTENT = "{}"

_MARK = struct.Struct(">qI")


class Entry(NamedTuple):
    key: str
    item: UUID | None
    facts: str
    """A line of JSON. For an analysis, a line for each detection follows."""
    content: str


def read_entries(transaction: Connection, names: Iterable[tuple[str, str]]) -> dict[tuple[str, str], Entry]:
    """The entries with these kinds and keys, as their rows now stand."""
    wanted = defaultdict(set)
    for kind, key in names:
        wanted[kind].add(key)
    transaction.execute(SQL["pin_formats"])
    cursor = transaction.cursor(row_factory=args_row(Entry), binary=True)
    entries: dict[tuple[str, str], Entry] = {}
    for kind in wanted.keys() & KINDS:
        for entry in cursor.execute(SQL[kind], {"keys": [*wanted[kind]], "kept": KEPT_DETAIL}).fetchall():
            # With a constraint dropped, two rows could share a key. They must not pass for the sealed one.
            entries[kind, entry.key] = entry._replace(facts="{}") if (kind, entry.key) in entries else entry
    return entries


def commitment_to(content: str, salt: bytes) -> bytes:
    return sha256(salt + content.encode()).digest()


def hash_of(position: int, kind: str, facts: str, commitment: bytes) -> bytes:
    return leaf_hash(f"{position} {kind} {commitment.hex()}\n{facts}".encode())


def marks_of(text: str) -> bytes:
    """A checksum for each line. Marks prove nothing: they only tell which row made a hash fail."""
    head, *detections = text.encode().split(b"\n")
    marks = [_MARK.pack(int(line[1 : line.index(b",")]), zlib.crc32(line)) for line in detections]
    return b"".join([_MARK.pack(0, zlib.crc32(head)), *marks])


def differences(marks: bytes, text: str) -> dict[int, str]:
    """How each line differs from when it was marked, by its detection's id. The first line has the id 0."""
    whole = marks[: len(marks) // _MARK.size * _MARK.size]
    then, now = set(_MARK.iter_unpack(whole)), set(_MARK.iter_unpack(marks_of(text)))
    old, new = dict(then), dict(now)
    return {
        line: "inserted" if line not in old else "deleted" if line not in new else "changed"
        for line, _ in sorted(then ^ now)
    }
