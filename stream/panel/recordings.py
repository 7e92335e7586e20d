"""`run` and `send` with `--as webcam`: the sender scores each file, and only the findings are stored."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from uuid import UUID

from psycopg import Connection

from schemas.errors import UsageError
from schemas.messages import Origin
from stream.ingest.files import score_recording
from stream.items import Item
from stream.outages import patiently
from stream.panel import samples, viewers
from stream.store import outbox
from stream.store.media import InPlace
from stream.store.recording import record
from stream.system import System
from stream.workbench import Workbench
from workers.analysis.analyst import Analyst
from workers.analysis.jobs import Outcome, Rejection


def keep_recordings(
    system: System, files: Sequence[str], origin: Origin
) -> Iterator[tuple[str, UUID, str | None]]:
    """Each file with its item, and the reason if it was rejected."""
    viewer = origin.meta.get("viewer", "")
    with system.database.connection() as transaction:
        _require_consent(transaction, viewer)
    with closing(Analyst(system.settings.models)) as analyst:
        bench = Workbench(system.settings, system.identifier, InPlace(), analyst)
        for file in files:
            item, outcome = score_recording(bench, Path(file), origin)
            patiently(partial(_keep, system, viewer, item, outcome))
            yield file, item.id, outcome.reason if isinstance(outcome, Rejection) else None


def _keep(system: System, viewer: str, item: Item, outcome: Outcome) -> None:
    with system.database.connection() as transaction:
        _require_consent(transaction, viewer)
        record(transaction, [(item, outcome)])
        samples.attribute(transaction, [(item, viewer)])
    outbox.relay(system.database, system.producer)


def _require_consent(transaction: Connection, viewer: str) -> None:
    if not viewers.hold_consent(transaction, viewer):
        raise UsageError(
            "--as webcam needs a viewer whose consent is on record: make one with "
            "`mediawatch panel invite --consent NOTE`, and add --meta viewer=PSEUDONYM. "
            "`mediawatch analyze --as webcam` stores nothing, and needs none"
        )
