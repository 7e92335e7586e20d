from datetime import UTC, date, datetime, timedelta

import pytest

from schemas.errors import UsageError
from stream.reports.period import read_period

REACH = datetime(2026, 3, 1, 23, 30, tzinfo=UTC), datetime(2026, 3, 9, 12, tzinfo=UTC)


@pytest.mark.parametrize(
    ("first", "last", "ends"),
    [
        ("2026", "2026", ("2026-01-01", "2026-12-31")),
        ("2026-Q2", " 2026q3 ", ("2026-04-01", "2026-09-30")),
        ("2024-2", "2024-02", ("2024-02-01", "2024-02-29")),
        ("2026-03-05", "2026-03-05", ("2026-03-05", "2026-03-05")),
        (None, "", ("2026-03-02", "2026-03-09")),
        ("2027-01-01", None, ("2027-01-01", "2027-01-01")),
        (None, "2025", ("2025-12-31", "2025-12-31")),
    ],
)
def test_a_period_includes_both_ends_and_an_open_end_follows_the_record(first, last, ends):
    days = read_period(first, last, "Europe/Rome").days(*REACH)
    assert (str(days[0]), str(days[-1])) == ends


@pytest.mark.parametrize(
    ("first", "last", "zone", "fault"),
    [
        ("01/03/2026", None, "UTC", "is no period"),
        ("2026-02-30", None, "UTC", "is no period"),
        ("2026-Q5", None, "UTC", "is no period"),
        ("2026-Q2", "2026-Q1", "UTC", "before it starts"),
        ("1026", "2026", "UTC", "shorter period"),
        (None, None, "Rome", "is no time zone"),
        (None, None, "Europe", "is no time zone"),
        (None, None, "", "is no time zone"),
    ],
)
def test_a_wrong_period_is_refused_with_its_cause(first, last, zone, fault):
    with pytest.raises(UsageError, match=fault):
        read_period(first, last, zone).days(*REACH)


@pytest.mark.parametrize(("day", "hours"), [(date(2026, 3, 8), 23), (date(2026, 11, 1), 25)])
def test_a_day_is_right_where_the_clocks_change_at_midnight(day, hours):
    period = read_period(None, None, "America/Havana")
    assert period.start_of(day + timedelta(1)) - period.start_of(day) == timedelta(hours=hours)
