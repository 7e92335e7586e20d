"""Write an evidence bundle: one zip that proves itself with no services."""

import io
import json
import mimetypes
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.resources import files
from typing import IO
from uuid import UUID
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import jinja2
import puremagic
from psycopg import Connection

from schemas.errors import ServiceError, UnreadableError, UsageError
from schemas.messages import Stored
from stream.audit.checkpoints import Checkpoint
from stream.audit.entries import read_entries
from stream.audit.exhibits import MOST_CLIPS, Scene, exhibits
from stream.audit.log import inclusion_proof, latest_checkpoint, leaves_about, origin_of
from stream.audit.manifest import CHECKPOINT, MANIFEST, PROOFS_FILE, SIGNATURE, Manifest, Member
from stream.audit.proofs import PROOFS, Proof, Row, files_of, tables_of
from stream.audit.sealing import seal
from stream.audit.signer import Signer
from stream.audit.verification import row_faults
from stream.evidence import sight_of
from stream.store.archive import Archive
from stream.store.database import one_snapshot
from stream.store.media import NOT_STORED, copy_hashing
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

_PLAYABLE = re.compile("video/|image/(?!svg)|application/pdf")


def write_bundle(archive: Archive, subject: UUID | int, file: IO[bytes]) -> None:
    """`subject` is an item, or the id of an incident. It refuses rows and files that were changed."""
    seal(archive)
    with one_snapshot(archive.database) as snapshot:
        items, incident = _find(snapshot, subject)
        signer = Signer(archive.settings, origin_of(snapshot))
        key, checkpoint = signer.key(), latest_checkpoint(snapshot)
        if not (checkpoint and checkpoint.is_signed and checkpoint.signer == signer.fingerprint()):
            raise _tampered("the log is not signed by this machine's key")
        proofs = _prove(snapshot, items, checkpoint)
        scenes = _scenes(snapshot, items, incident)
        [(sealed_at,)] = snapshot.execute(SQL["sealed_at"], [[proof.position for proof in proofs]])
    tables = tables_of(proofs)
    title = f"incident {incident['incident']}" if incident else f"item {subject}"
    with ZipFile(file, "w") as zip_file:
        bundle = _Bundle(zip_file)
        never_stored = any(outcome.get("reason") == NOT_STORED for outcome in tables["outcomes"])
        for sha256 in sorted(files_of(tables)):
            _add_original(bundle, archive, sha256, may_be_missing=never_stored)
        for name, content in exhibits(archive, scenes):
            bundle.add(name, content)
        for name, rows in tables.items():
            bundle.add(f"{name}.json", json.dumps(rows, ensure_ascii=False, indent=1).encode())
        bundle.add(PROOFS_FILE, PROOFS.dump_json(proofs, indent=1))
        bundle.add(CHECKPOINT, checkpoint.note.encode())
        about = {"title": title, "incident": incident, "checkpoint": checkpoint, "sealed_at": sealed_at}
        bundle.add("summary.html", _summary(**about, **tables, members=list(bundle.members)))
        listing = Manifest(subject=title, exported_at=bundle.made_at, members=bundle.members)
        bundle.add(MANIFEST, manifest := listing.model_dump_json(indent=1).encode())
        bundle.add(SIGNATURE, key.sign(manifest))


@dataclass
class _Bundle:
    zip_file: ZipFile
    members: dict[str, Member] = field(default_factory=dict)
    made_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    def add(self, name: str, content: bytes) -> None:
        self.copy(name, io.BytesIO(content))

    def copy(self, name: str, source: IO[bytes]) -> Member:
        info = ZipInfo(name, self.made_at.timetuple()[:6])
        info.compress_type = ZIP_STORED if "/" in name else ZIP_DEFLATED  # Media is compressed already.
        with self.zip_file.open(info, "w", force_zip64=True) as member:
            sha256 = copy_hashing(source, member).sha256
        self.members[name] = Member(sha256=sha256, size=info.file_size)
        return self.members[name]


def _find(snapshot: Connection, subject: UUID | int) -> tuple[list[UUID], Row | None]:
    if isinstance(subject, UUID):
        if found := snapshot.execute(SQL["item"], {"item": subject}).fetchone():
            return found[0], None
        raise UsageError(f"there is no item {subject}; audit.items lists them")
    if abs(subject) < 2**63 and (found := snapshot.execute(SQL["incident"], [subject]).fetchone()):
        return found[1], found[0]
    raise UsageError(f"there is no incident {subject}; audit.incidents lists them")


def _scenes(snapshot: Connection, items: list[UUID], incident: Row | None) -> list[Scene]:
    asked = {"items": items, "detections": incident and incident["detections"]}
    seconds: dict[UUID, list[int]] = dict(snapshot.execute(SQL["seconds"], asked).fetchall())
    places: dict[UUID, int | None] = dict.fromkeys(items)
    if incident:
        places |= {item: seconds[item][0] for item in items}
        places[UUID(incident["evidence_item"])] = int(incident["evidence_s"])
    scenes = [Scene(item, sight_of(snapshot, item, at), seconds.get(item, ())) for item, at in places.items()]
    return [scene for scene in scenes if scene.sight.sha256]


def _prove(snapshot: Connection, items: list[UUID], checkpoint: Checkpoint) -> list[Proof]:
    leaves = leaves_about(snapshot, items)
    entries = read_entries(snapshot, ((leaf.kind, leaf.key) for leaf in leaves))
    if fault := next(row_faults(snapshot, leaves, entries), None):
        raise _tampered(fault)
    proofs = [
        Proof(
            position=leaf.position,
            entry=leaf.kind,
            facts=entries[leaf.kind, leaf.key].facts,
            content=entries[leaf.kind, leaf.key].content,
            salt=leaf.salt,
            commitment=leaf.commitment,
            path=tuple(inclusion_proof(snapshot, leaf.position, checkpoint.size)),
        )
        for leaf in leaves
    ]
    if not (
        all(proof.holds_in(checkpoint) for proof in proofs) and {leaf.item for leaf in leaves} >= {*items}
    ):
        raise _tampered("the signed log does not hold all of its rows")
    return proofs


def _add_original(bundle: _Bundle, archive: Archive, sha256: str, may_be_missing: bool) -> None:
    try:
        with archive.media.path(Stored(sha256=sha256)).open("rb") as original:
            suffix = _suffix(original.read(2**16))
            original.seek(0)
            member = bundle.copy(f"media/{sha256}{suffix}", original)
    except UnreadableError:
        if may_be_missing:
            return
        raise _tampered(f"file {sha256} is missing") from None
    if member.sha256 != sha256:
        raise _tampered(f"file {sha256} was changed")


def _suffix(head: bytes) -> str:
    """So that a double click opens media, and runs nothing else that was sent as media."""
    if head[: 188 * 4 : 188] == b"GGGG":  # A broadcast has no header, only a mark on each packet.
        return ".ts"
    try:
        types = [kind.mime_type for kind in puremagic.magic_string(head) if _PLAYABLE.match(kind.mime_type)]
    except (puremagic.PureError, ValueError):
        return ""
    return next(filter(None, map(mimetypes.guess_extension, types)), "")


def _summary(**values: object) -> bytes:
    source = files(__package__).joinpath("summary.html").read_text("utf-8")
    page = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True).from_string(source)
    return page.render(values, most_clips=MOST_CLIPS).encode()


def _tampered(fault: str) -> ServiceError:
    return ServiceError(f"no bundle was written: {fault}; run `mediawatch verify`")
