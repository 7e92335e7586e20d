"""Check an evidence bundle, with nothing but the file."""

import json
import lzma
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from schemas.errors import UsageError
from stream.audit.checkpoints import Checkpoint, has_signed
from stream.audit.manifest import CHECKPOINT, MANIFEST, PROOFS_FILE, SIGNATURE, Manifest
from stream.audit.proofs import PROOFS, tables_of
from stream.store.media import digest_of_stream

MOST_JSON_BYTES = 2**29

# What zipfile and the parsers raise for damaged, encrypted or malformed members.
_DAMAGE = (
    BadZipFile,
    zlib.error,
    lzma.LZMAError,
    OSError,
    EOFError,
    RuntimeError,
    ValueError,
    TypeError,
    KeyError,
)


@dataclass
class BundleCheck:
    """Run `faults`. The fields below `signer` then say what the bundle claims."""

    path: Path
    signer: str | None = None

    checkpoint: Checkpoint | None = field(default=None, init=False)
    manifest: Manifest | None = field(default=None, init=False)

    def faults(self) -> Iterator[str]:
        try:
            file = self.path.open("rb")
        except OSError as error:
            raise UsageError(f"{self.path}: {error.strerror}; give the zip that `export` wrote") from None
        try:
            with file, ZipFile(file) as bundle:
                yield from self._faults_in(bundle)
        except _DAMAGE as error:
            yield f"it is damaged, or is no evidence bundle: {str(error)[:200]}"

    def _faults_in(self, bundle: ZipFile) -> Iterator[str]:
        names = Counter(bundle.namelist())
        if missing := [name for name in (MANIFEST, SIGNATURE, CHECKPOINT) if name not in names]:
            yield from (f"{name} was removed" for name in missing)
            return
        checkpoint, listing = _checkpoint(bundle), _read(bundle, MANIFEST)
        if not (checkpoint and checkpoint.is_signed):
            yield f"{CHECKPOINT} was changed"
            return
        if not has_signed(checkpoint.public_key, listing, _read(bundle, SIGNATURE)):
            yield f"{MANIFEST} or {SIGNATURE} was changed"
            return
        self.checkpoint, self.manifest = checkpoint, Manifest.model_validate_json(listing)
        if self.signer and checkpoint.signer != self.signer:
            yield f"it is signed by {checkpoint.signer}, and not by {self.signer}"
            return
        added = names - Counter([*self.manifest.members, MANIFEST, SIGNATURE])
        faults = [*(f"{name} was added" for name in added), *_member_faults(bundle, self.manifest)]
        yield from faults or _proof_faults(bundle, self.manifest, checkpoint)


def _member_faults(bundle: ZipFile, manifest: Manifest) -> Iterator[str]:
    present = set(bundle.namelist())
    for name, member in manifest.members.items():
        if name not in present:
            yield f"{name} was removed"
        elif bundle.getinfo(name).file_size != member.size or _digest(bundle, name) != member.sha256:
            yield f"{name} was changed"


def _proof_faults(bundle: ZipFile, manifest: Manifest, checkpoint: Checkpoint) -> Iterator[str]:
    """Even the signer cannot put in a bundle what the log does not hold."""
    proofs = PROOFS.validate_json(_read(bundle, PROOFS_FILE))
    for proof in proofs:
        if not proof.holds_in(checkpoint):
            yield f"the {proof.entry} at position {proof.position} is not in the signed log"
    tables = tables_of(proofs)
    for name, rows in tables.items():
        if json.loads(_read(bundle, f"{name}.json")) != rows:
            yield f"{name}.json differs from the log's entries"
    logged = {sha256 for item in tables["items"] for sha256 in item.get("media", ())}
    for name, member in manifest.members.items():
        if name.startswith("media/") and member.sha256 not in logged:
            yield f"{name} is not a file of its items"


def _checkpoint(bundle: ZipFile) -> Checkpoint | None:
    try:
        return Checkpoint.parse(_read(bundle, CHECKPOINT).decode())
    except ValueError:
        return None


def _read(bundle: ZipFile, name: str) -> bytes:
    if bundle.getinfo(name).file_size > MOST_JSON_BYTES:
        raise ValueError(f"{name} is over {MOST_JSON_BYTES // 2**20} MiB")
    return bundle.read(name)


def _digest(bundle: ZipFile, name: str) -> str | None:
    try:
        with bundle.open(name) as member:
            return digest_of_stream(member)
    except _DAMAGE:
        return None
