from contextlib import closing
from pathlib import Path

import pytest

import stream
from schemas.errors import ServiceError
from schemas.messages import Scan
from stream.outages import OUTAGES
from stream.panel.advancing import Panel
from stream.store.database import open_database
from stream.workbench import Workbench
from tests import samples
from tests.panels import add_adverts, take_seat
from workers.analysis.analyst import Analyst
from workers.analysis.jobs import Findings

pytestmark = pytest.mark.services

LIMITS = ("idle_in_transaction_session_timeout", "transaction_timeout")


def test_a_frozen_process_loses_its_locks_and_takes_that_as_an_outage(site, archive):
    add_adverts(archive, site.folder, "soap")
    rating = archive.identifier.item(take_seat(archive).message(rating=3))
    with open_database(site.settings, unattended=True) as database, database.connection() as frozen:
        assert [frozen.execute(f"SHOW {limit}").fetchone() for limit in LIMITS] == [("30s",), ("5min",)]
        frozen.execute(f"SET {LIMITS[0]} = '5s'")
        Panel(site.settings.panel).record(frozen, [(rating, Findings((), ()))])
        site.sql("SET lock_timeout = '2min'; SELECT FROM state.viewings FOR UPDATE")
        with pytest.raises(OUTAGES):
            frozen.execute("SELECT")


def test_a_process_that_freezes_with_an_answer_unread_loses_its_locks(site):
    with open_database(site.settings, unattended=True) as database:
        frozen = database.getconn()
        assert frozen.execute("SHOW tcp_user_timeout").fetchone() == ("60000",)
        frozen.execute("SET tcp_user_timeout = '1s'; SELECT pg_advisory_xact_lock(1)")
        frozen.pgconn.send_query(b"SELECT repeat('x', 50000000)")
        site.sql("SET lock_timeout = '1min'; SELECT pg_advisory_xact_lock(1)")
        frozen.close()


def test_no_query_uses_copy_inside_which_a_frozen_process_would_keep_its_locks():
    queries = [path.read_text("utf-8") for path in Path(stream.__file__).parent.rglob("*.sql")]
    assert queries
    assert not [query for query in queries if "FROM STDIN" in query.upper()]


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
