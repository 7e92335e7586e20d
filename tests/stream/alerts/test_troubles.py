import pytest

from stream.alerts.troubles import Case, LagWatch, report


@pytest.mark.parametrize(
    ("lags", "troubled"),
    [
        ([0, 0, 0, 0], []),
        ([0, 9_000, 8_000, 7_000, 6_000], []),
        ([0, 10, 20, 30, 40, 0], [3, 4]),
        ([5, 5, 5], [2]),
    ],
)
def test_lag_is_a_trouble_only_while_it_does_not_shrink(lags, troubled):
    watch = LagWatch(patience_s=120)
    assert [
        minute for minute, lag in enumerate(lags) if list(watch.cases({"t": lag}, 60 * minute))
    ] == troubled


@pytest.mark.services
def test_a_trouble_raises_one_alert_each_time_that_it_begins(site, system):
    silent = [Case("tv", "tv is silent", "tv")]
    for cases in (silent, silent, [], silent):
        with system.database.connection() as transaction:
            report(transaction, system.settings, "feed_silent", cases)
    assert site.sql("SELECT type, feed FROM audit.alerts") == [("feed_silent", "tv")] * 2
