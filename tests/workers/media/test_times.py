from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from schemas.errors import UnreadableError
from workers.media.times import read_time

BUDAPEST = ZoneInfo("Europe/Budapest")
INSTANT = datetime(2024, 3, 14, 14, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-14T14:05:00.000Z",
        "2024-03-14 16:05:00+02",
        "2024-03-14 14:05:00 UTC",
        "2024-03-14 09:05:00 -0500",
        "20240314T140500Z",
        "Thu, 14 Mar 2024 14:05:00 GMT",
        "Thu Mar 14 14:05:00 +0000 2024",
        1710425100,
        1710425100000.0,
        "2024. 03. 14. 15:05",
        "14/03/2024 15:05",
        "3/14/2024 3:05 PM",
        datetime(2024, 3, 14, 15, 5),  # noqa: DTZ001 - as a workbook holds it
    ],
)
def test_every_spelling_gives_the_same_instant(value):
    assert read_time(value, BUDAPEST, None) == INSTANT


@pytest.mark.parametrize(
    ("value", "form"),
    [
        ("2026-03-01", None),
        ("2026. 03. 01.", None),
        ("20260301", None),
        ("2026-03", None),
        (date(2026, 3, 1), None),
        ("March 2026", "%B %Y"),
    ],
)
def test_a_date_alone_is_midnight_in_the_zone_or_else_in_utc(value, form):
    assert read_time(value, None, form) == datetime(2026, 3, 1, tzinfo=UTC)
    assert read_time(value, BUDAPEST, form) == datetime(2026, 2, 28, 23, tzinfo=UTC)


def test_a_format_settles_day_and_month():
    assert read_time("01/02/2024", BUDAPEST, "%d/%m/%Y") == datetime(2024, 1, 31, 23, tzinfo=UTC)


@pytest.mark.parametrize(
    ("value", "zone", "cause"),
    [
        ("2024-03-14 15:05", None, "names no time zone"),
        ("01/02/2024 10:00", BUDAPEST, "its day or its month first"),
        ("2024-10-27 02:30", BUDAPEST, "the clocks change"),
        ("2024-03-31 02:30", BUDAPEST, "the clocks change"),
        ("14/03/24", BUDAPEST, "cannot be read"),
        (45365.5, BUDAPEST, "cannot be read"),
        ("0001-01-01T00:00+05:00", None, "cannot be read"),
    ],
)
def test_an_unclear_time_is_never_guessed(value, zone, cause):
    with pytest.raises(UnreadableError, match=cause):
        read_time(value, zone, None)


@pytest.mark.parametrize("text", ["4 Mar 2024 22:00:00", "04-MAR-2024 22:00", "March 4, 2024, 10:00 PM"])
def test_a_month_may_be_named(text):
    assert read_time(text, ZoneInfo("UTC"), None) == datetime(2024, 3, 4, 22, tzinfo=UTC)


def test_a_foreign_month_is_not_taken_for_the_english_one_that_starts_alike():
    with pytest.raises(UnreadableError, match="cannot be read"):
        read_time("4 marraskuuta 2024", None, None)
