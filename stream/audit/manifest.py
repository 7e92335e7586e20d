"""The signed list of a bundle's members."""

from datetime import datetime
from typing import Literal

from schemas.values import Frozen, Sha256

MANIFEST, SIGNATURE = "manifest.json", "manifest.sig"
CHECKPOINT, PROOFS_FILE = "checkpoint.txt", "proofs.json"


class Member(Frozen):
    sha256: Sha256
    size: int


class Manifest(Frozen):
    format: Literal["mediawatch evidence bundle 1"] = "mediawatch evidence bundle 1"
    subject: str
    exported_at: datetime
    members: dict[str, Member]
