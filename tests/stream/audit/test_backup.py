from contextlib import closing

import pytest

from deploy import embedded
from schemas.errors import UsageError
from stream.audit.backup import back_up
from stream.audit.sealing import seal
from stream.store.acceptance import accept
from stream.system import open_archive
from tests.audit_trail import faults, fill, post
from tests.records import commit
from tests.sites import Site

pytestmark = pytest.mark.services

EVERYTHING = "SELECT items, detections FROM items LEFT JOIN detections USING (item) ORDER BY item, detection"


def test_a_backup_of_a_running_home_restores_verifies_and_goes_on(site, tmp_path):
    """Both homes have a Postgres of their own. They borrow the site's Kafka."""
    original = Site(tmp_path)
    original.environment = {key: value for key, value in site.environment.items() if "DATABASE" not in key}
    with closing(original), open_archive(original.settings) as archive:
        fill(archive)
        with archive.database.connection() as transaction:
            accept(transaction, [post(archive, "pending")[0]])
        original.call("checkpoint", "-o", "earlier.txt")
        original.call("backup", "backup.zip")
        before = original.lines("sql", EVERYTHING)
        assert "is not empty" in original.call("restore", "backup.zip", status=2).stderr
    assert (tmp_path / "backup.zip").stat().st_mode & 0o077 == 0

    copy = Site(tmp_path)
    copy.environment = original.environment | {"MEDIAWATCH_HOME": str(tmp_path / "restored")}
    (tmp_path / "cut.zip").write_bytes((tmp_path / "backup.zip").read_bytes()[:-100])
    assert "is damaged" in copy.call("restore", "cut.zip", status=2).stderr
    assert "7 detections and 2 files" in copy.call("restore", "backup.zip").stdout
    [message] = copy.topic("posts")
    assert b"I smoke pending" in message
    with closing(copy), embedded.postgres(copy.settings.home), open_archive(copy.settings) as archive:
        assert copy.lines("sql", EVERYTHING) == before
        commit(archive, post(archive, "afterwards"))
        seal(archive)
        assert faults(archive) == []
        assert "8 detections" in copy.call("verify", "--checkpoint", "earlier.txt").stdout


def test_an_outside_database_is_left_to_its_own_tools(tmp_path):
    with pytest.raises(UsageError, match="its own tools"):
        back_up(Site(tmp_path, database_url="postgresql:///elsewhere").settings, tmp_path / "backup.zip")
