"""Entries with the proof that a log holds them, and the readable files that follow from them."""

import json
from collections.abc import Sequence
from typing import Any

from pydantic import TypeAdapter

from schemas.values import Frozen
from stream.audit.checkpoints import Checkpoint
from stream.audit.entries import NO_CONTENT, commitment_to, hash_of
from stream.audit.merkle import is_included

Row = dict[str, Any]

_DETECTION = ("detection", "task", "score", "flagged", "start_s", "end_s", "model", "detail")
_TABLES = {
    "item": "items",
    "analysis": "analyses",
    "detection": "detections",
    "outcome": "outcomes",
    "model": "models",
    "review": "reviews",
    "hold": "holds",
    "erasure": "erasures",
}


class Proof(Frozen):
    position: int
    entry: str
    facts: str
    content: str
    salt: bytes | None
    """None once the content is erased."""
    commitment: bytes
    path: tuple[bytes, ...]

    def holds_in(self, checkpoint: Checkpoint) -> bool:
        if self.salt is None:
            content_holds = self.content == NO_CONTENT
        else:
            content_holds = commitment_to(self.content, self.salt) == self.commitment
        leaf = hash_of(self.position, self.entry, self.facts, self.commitment)
        return content_holds and is_included(leaf, self.position, self.path, checkpoint.size, checkpoint.root)


PROOFS = TypeAdapter(list[Proof])


def tables_of(proofs: Sequence[Proof]) -> dict[str, list[Row]]:
    """The entries as rows, with facts and content together again."""
    tables: dict[str, list[Row]] = {name: [] for name in _TABLES.values()}
    for proof in proofs:
        facts, *scores = map(json.loads, proof.facts.split("\n"))
        content, *more = map(json.loads, proof.content.split("\n"))
        tables[_TABLES[proof.entry]].append(facts | content)
        details = dict(line for line in more if len(line) == 2)
        for line in (*scores, *(line for line in more if len(line) > 2)):
            detection = dict(zip(_DETECTION, line, strict=True))
            detection["detail"] = details.get(detection["detection"], detection["detail"])
            tables["detections"].append({"item": facts["item"], "attempt": facts["attempt"]} | detection)
    return tables


def files_of(tables: dict[str, list[Row]]) -> set[str]:
    """The digests of the files that these items should still have."""
    dropped = {erasure["item"] for erasure in tables["erasures"]}
    return {
        sha256 for item in tables["items"] if item["item"] not in dropped for sha256 in item.get("media", ())
    }
