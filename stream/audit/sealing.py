"""Move committed rows into the log, and sign it."""

import logging
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from threading import Event, Thread

import psycopg
from psycopg import Connection

from schemas.errors import ServiceError, UsageError
from stream.audit.checkpoints import Checkpoint
from stream.audit.entries import NO_CONTENT, Entry, commitment_to, hash_of, marks_of, read_entries
from stream.audit.log import Leaf, extends, latest_checkpoint, lock_log, origin_of, tree_at
from stream.audit.merkle import Tree
from stream.audit.signer import Signer
from stream.outages import OUTAGES
from stream.store.archive import Archive
from stream.store.queries import as_columns, queries_beside

SQL = queries_beside(__file__)

EVERY_SECONDS = 5
AT_ONCE = 2_000

log = logging.getLogger(__name__)


def waiting_since(connection: Connection) -> datetime | None:
    """When the oldest row that is not yet in the log was written."""
    row = connection.execute(SQL["waiting_since"]).fetchone()
    return row[0] if row else None


def seal(archive: Archive, wait: bool = True) -> None:
    """Seal all that is committed. It leaves the work to others if the key is not here."""
    while _seal_some(archive, wait) == AT_ONCE:
        pass


@contextmanager
def keeping_sealed(archive: Archive) -> Iterator[None]:
    """Every process that writes also seals, so that the log keeps up whichever of them run."""
    ending = Event()
    told: set[str] = set()

    def attempt(wait: bool) -> None:
        try:
            seal(archive, wait)
        except OUTAGES:  # The queue outlasts an outage.
            pass
        except (ServiceError, UsageError, OSError, psycopg.Error) as error:
            if str(error) not in told:
                told.add(str(error))
                log.error("the log is not being sealed: %s", error)

    def keep_up() -> None:
        while not ending.wait(EVERY_SECONDS):
            attempt(wait=False)

    thread = Thread(target=keep_up, name="sealing", daemon=True)
    thread.start()
    try:
        yield
    finally:
        ending.set()
        thread.join()
        attempt(wait=True)


def adopt_new_key(archive: Archive) -> None:
    """Sign the log as it stands with this machine's key, which is made if there is none."""
    with archive.database.connection() as transaction:
        lock_log(transaction)
        signer = Signer(archive.settings, origin_of(transaction))
        tree = _trusted_tree(transaction, signer, latest_checkpoint(transaction))
        signer.create_key()
        checkpoint = _sign(transaction, signer, tree)
    signer.remember(checkpoint)


def _seal_some(archive: Archive, wait: bool) -> int:
    with archive.database.connection() as transaction:
        if not (waiting_since(transaction) and lock_log(transaction, wait)):
            return 0
        signer, latest = Signer(archive.settings, origin_of(transaction)), latest_checkpoint(transaction)
        if not latest:
            signer.create_key()
        if not signer.key_file.exists():
            return 0
        if latest and latest.signer != signer.fingerprint():
            raise ServiceError(f"the log is signed by {latest.signer}, and not by the key {signer.key_file}")
        tree = _trusted_tree(transaction, signer, latest)
        names = transaction.execute(SQL["take"], [AT_ONCE]).fetchall()
        if not names:
            return 0
        _add_leaves(transaction, tree, names)
        checkpoint = _sign(transaction, signer, tree)
    signer.remember(checkpoint)
    return len(names)


def _trusted_tree(transaction: Connection, signer: Signer, latest: Checkpoint | None) -> Tree:
    """A signature must never vouch for a log that was changed since the last one."""
    tree = tree_at(transaction, latest.size if latest else 0)
    if latest and not (latest.is_signed and latest.root == tree.root):
        raise ServiceError("the log does not match its last checkpoint; run `mediawatch verify`")
    own = signer.last_signed()
    if own and own != latest and not extends(transaction, tree, own):
        raise ServiceError(
            f"the log was cut short or rewritten since {signer.checkpoint_file}; run `mediawatch verify`. "
            "If the database was restored from a backup, move that file away"
        )
    return tree


def _add_leaves(transaction: Connection, tree: Tree, names: Sequence[tuple[str, str]]) -> None:
    entries, leaves = read_entries(transaction, names), []
    for kind, key in names:
        # A row that vanished while it waited gets a leaf too, so that `verify` names it.
        _, item, facts, content = entries.get((kind, key)) or Entry(key, None, "{}", NO_CONTENT)
        position, salt = tree.size, secrets.token_bytes(16)
        commitment = commitment_to(content, salt)
        hashes = tree.append(hash_of(position, kind, facts, commitment))
        leaves.append(
            Leaf(position, item, kind, key, hashes, commitment, marks_of(facts), salt, marks_of(content))
        )
    transaction.execute(SQL["add_leaves"], as_columns(leaves))


def _sign(transaction: Connection, signer: Signer, tree: Tree) -> Checkpoint:
    checkpoint = Checkpoint.sign(signer.origin, tree, signer.key())
    transaction.execute(SQL["add_checkpoint"], vars(checkpoint))
    return checkpoint
