from contextlib import closing

import pytest

from schemas.errors import ServiceError
from schemas.messages import Scan
from stream.outages import OUTAGES
from stream.store.database import open_database
from stream.workbench import Workbench
from tests import samples
from workers.analysis.analyst import Analyst

pytestmark = pytest.mark.services

IDLE_LIMIT = "idle_in_transaction_session_timeout"


def test_a_frozen_process_loses_its_locks_and_takes_that_as_an_outage(site):
    with open_database(site.settings, unattended=True) as database, database.connection() as frozen:
        assert frozen.execute(f"SHOW {IDLE_LIMIT}").fetchone() == ("30s",)
        frozen.execute(f"SELECT pg_advisory_xact_lock(1); SET {IDLE_LIMIT} = 50")
        site.sql("SELECT pg_advisory_xact_lock(1)")
        with pytest.raises(OUTAGES):
            frozen.execute("SELECT")


class UnluckyAnalyst(Analyst):
    """The media store goes away just as it opens a file. If it `returns`, it is back at once."""

    def __init__(self, settings, returns):
        super().__init__(settings.models)
        self._store, self._returns, self._has_struck = settings.home / "media", returns, False

    def each(self, *arguments):
        if self._has_struck:
            return super().each(*arguments)
        self._has_struck, away = True, self._store.rename(self._store.with_name("unmounted"))
        answers = super().each(*arguments)
        if self._returns:
            away.rename(self._store)
        return answers


@pytest.fixture
def scan(site, archive):
    return Scan(feed="f", media=archive.media.put(samples.write_picture(site.folder / "page.png")))


def test_a_media_store_that_is_away_for_a_moment_rejects_nothing(archive, scan):
    with closing(UnluckyAnalyst(archive.settings, returns=True)) as analyst:
        [page] = Workbench(archive.settings, archive.identifier, archive.media, analyst).take_apart(scan)
    assert page.rejection is None


def test_a_media_store_that_goes_away_under_a_decoder_is_an_outage(archive, scan):
    with closing(UnluckyAnalyst(archive.settings, returns=False)) as analyst:
        bench = Workbench(archive.settings, archive.identifier, archive.media, analyst)
        with pytest.raises(ServiceError, match="media store"):
            next(bench.analyse(bench.take_apart(scan.model_copy(update={"page": 1}))))
