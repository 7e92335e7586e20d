from types import SimpleNamespace

import pytest
from kafka.errors import KafkaTimeoutError

from stream.alerts import lag
from stream.alerts.lag import LagWatch
from stream.alerts.troubles import Case, report
from stream.kafka.topics import Progress


@pytest.mark.parametrize(
    ("ends", "lags", "troubled"),
    [
        pytest.param([0, 0, 0, 0], [0, 0, 0, 0], [], id="idle"),
        pytest.param([0, *[9_000] * 4], [0, 9_000, 8_000, 7_000, 6_000], [], id="a backlog that shrinks"),
        pytest.param([10, 200, 400, 600, 800], [2, 2, 3, 3, 4], [], id="a steady flow"),
        pytest.param([0, 10, 20, 30, 40, 40], [0, 10, 20, 30, 40, 0], [3, 4], id="growing"),
        pytest.param([5, 5, 5], [5, 5, 5], [2], id="stalled"),
        pytest.param(range(90, 97), [90, 90, 90, 89, 89, 90, 90], [2, 3, 4, 5, 6], id="wavering"),
    ],
)
def test_lag_is_a_trouble_from_when_it_does_not_shrink_until_the_agents_catch_up(ends, lags, troubled):
    watch = LagWatch(patience_s=120)
    looks = [Progress("t", 0, 0, end - behind, end) for end, behind in zip(ends, lags, strict=True)]
    assert [minute for minute, look in enumerate(looks) if list(watch.cases([look], 60 * minute))] == troubled


@pytest.mark.services
def test_a_trouble_that_flickers_raises_one_alert_and_another_once_it_has_ended(site, archive):
    def see(*looks):
        for cases in looks:
            with archive.database.connection() as transaction:
                report(transaction, archive.settings, "feed_silent", cases)
        return site.value("SELECT count(*) FROM audit.alerts WHERE (type, feed) = ('feed_silent', 'tv')")

    silent, later = [Case("tv", "tv is silent", "tv")], "UPDATE state.troubles SET seen_at = '2000-01-01'"
    assert see(silent, [], silent) == 1
    site.sql(later)
    assert see(silent, [], silent) == 1
    site.sql(later)
    assert see([], silent) == 2


@pytest.mark.services
def test_lost_messages_raise_one_alert_though_no_agent_runs(site, archive, monkeypatch):
    monkeypatch.setattr(lag, "progress", lambda *_: [Progress("posts", 0, first=9, done=2, end=9)])
    system = SimpleNamespace(settings=archive.settings, database=archive.database, broker=None)
    for _ in range(2):
        LagWatch(patience_s=120).check(system)
    [(summary,)] = site.sql("SELECT summary FROM audit.alerts")
    assert summary.startswith("Kafka deleted 7 unread messages of posts[0]")


@pytest.mark.services
def test_a_kafka_that_stays_away_raises_an_alert(site, archive, monkeypatch):
    def refuse(*_):
        raise KafkaTimeoutError

    monkeypatch.setattr(lag, "progress", refuse)
    system = SimpleNamespace(settings=archive.settings, database=archive.database, broker=None)
    LagWatch(patience_s=120).check(system)
    assert site.sql("SELECT type FROM audit.alerts") == []
    LagWatch(patience_s=0).check(system)
    assert site.sql("SELECT type FROM audit.alerts") == [("kafka_down",)]
