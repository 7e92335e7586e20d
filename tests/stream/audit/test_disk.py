from datetime import UTC, datetime, timedelta
from unittest import mock

import pytest

from stream.audit.disk import GB, forecast

pytestmark = pytest.mark.services


def forecast_with(archive, free_gb):
    usage = mock.MagicMock(free=free_gb * GB, total=1_000 * GB)
    with mock.patch("shutil.disk_usage", return_value=usage), archive.database.connection() as transaction:
        [only] = forecast(transaction, archive.settings)
    return only


def test_the_forecast_follows_the_steady_rate_and_ignores_one_clean_up(site, archive):
    assert forecast_with(archive, 242).bytes_per_day is None
    site.sql(
        """INSERT INTO state.disk_samples
        SELECT disk, sampled_at - hours * interval '1 hour',
            free_bytes + (hours - 100 * (hours > 44)::int) * 1e9
        FROM state.disk_samples, generate_series(1, 47) AS hours"""
    )
    filling = forecast_with(archive, 242)
    assert filling.bytes_per_day == pytest.approx(24 * GB, rel=0.01)
    assert abs(filling.full_at - datetime.now(UTC) - timedelta(days=10)) < timedelta(hours=3)
    assert "At 24.0 GB a day it is full on" in str(filling)
    assert not filling.stopped
    assert forecast_with(archive, 1).stopped


def test_intake_stops_before_the_disk_is_full(site):
    site.environment["MEDIAWATCH_AUDIT__RESERVE_GB"] = "1e9"
    (site.folder / "post.txt").write_text("Hello", "utf-8")
    assert "intake has stopped" in site.call("send", "post.txt", status=3).stderr
    assert site.value("SELECT count(*) FROM audit.items") == 0
