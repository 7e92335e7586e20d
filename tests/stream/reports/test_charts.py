from datetime import date, timedelta

import pytest

from stream.reports.charts import Column, timeline

DAY = date(2026, 2, 2)


def chart(days, intervals=7):
    hours = {"hours_analysed": 18, "hours_missed": 6, "hours_unwatched": 0}
    period = [date(2026, 1, 1) + timedelta(number) for number in range(days)]
    return timeline(period, [{"day": DAY, "smoking_intervals": intervals} | hours])


@pytest.mark.parametrize(
    ("days", "count", "label", "hours"),
    [(90, 90, "2 Feb", 24), (365, 12, "Feb 2026", 672), (7305, 20, "2026", 8760)],
)
def test_a_longer_period_gets_wider_steps_and_loses_nothing(days, count, label, hours):
    columns = chart(days).columns
    assert len(columns) == count
    assert [each for each in columns if each.analysed] == [Column(label, 7, 18 / hours, 6 / hours)]


def test_the_axis_ends_at_a_round_number_above_every_column():
    assert [chart(90, most).top for most in (0, 3, 9, 10, 21, 801)] == [2, 4, 10, 10, 30, 1000]
