from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from schemas.errors import ServiceError
from stream.audit.log import lock_log
from stream.audit.sealing import adopt_new_key, seal, waiting_since
from stream.store.recording import record
from tests.audit_trail import faults, post, tables_holding
from tests.records import commit
from tests.sites import eventually

pytestmark = pytest.mark.services

LOGGED = "SELECT item FROM audit.log WHERE entry = 'analysis' ORDER BY position"


def test_rows_enter_the_log_unasked(site, archive):
    commit(archive, posted := post(archive))
    assert eventually(lambda: site.sql(LOGGED)) == [(posted[0].id,)]


def test_a_transaction_that_commits_late_holds_up_nobody_and_is_sealed_too(site, archive):
    commit(archive, first := post(archive, "first"))
    slow, quick = post(archive, "slow"), post(archive, "quick")
    with archive.database.connection() as transaction:
        record(transaction, [slow])
        commit(archive, quick)
        seal(archive)
        assert faults(archive) == []
    seal(archive)
    assert site.sql(LOGGED) == [(item.id,) for item, _ in (first, quick, slow)]
    assert faults(archive) == []


def test_agents_do_not_wait_for_sealing(site, archive):
    with archive.database.connection() as sealing:
        lock_log(sealing)
        commit(archive, post(archive))
    assert site.value("SELECT count(*) FROM audit.detections") == 1


def test_writers_that_all_seal_log_each_row_once(site, archive):
    def write(number):
        commit(archive, post(archive, f"word{number}"))
        seal(archive, wait=False)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(40)))
    seal(archive)
    assert site.sql("SELECT count(*), count(DISTINCT (entry, key)) FROM audit.log") == [(121, 121)]
    assert faults(archive) == []


def test_a_checkpoint_is_a_note_signed_by_a_key_outside_the_database(site, trail):
    key_file = site.settings.home / "signing.key"
    key = load_pem_private_key(key_file.read_bytes(), None)
    body, signature_line = site.call("checkpoint").stdout.split("\n\n")
    key.public_key().verify(b64decode(signature_line.split()[2])[4:], f"{body}\n".encode())
    assert int(body.split()[1]) == site.value("SELECT count(*) FROM audit.log")
    assert key_file.stat().st_mode & 0o077 == 0
    assert tables_holding(site, key.private_bytes_raw().hex()) == set()


def test_a_rewritten_log_is_never_signed(site, archive, trail):
    site.sql("TRUNCATE record.leaves, record.checkpoints")
    for number in range(5):
        commit(archive, post(archive, f"word{number}"))
        with pytest.raises(ServiceError, match="cut short or rewritten"):
            seal(archive)
    assert site.value("SELECT count(*) FROM audit.checkpoints") == 0


def test_rows_wait_for_a_lost_key_until_a_new_one_is_adopted(site, archive, trail):
    (site.settings.home / "signing.key").unlink()
    commit(archive, post(archive, "later"))
    seal(archive)
    with archive.database.connection() as transaction:
        assert waiting_since(transaction)
    adopt_new_key(archive)
    seal(archive)
    assert site.value("SELECT count(DISTINCT signer) FROM audit.checkpoints") == 2
    assert len(site.sql(LOGGED)) == 3
    assert faults(archive) == []
