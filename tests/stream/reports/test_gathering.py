from datetime import UTC, date, datetime

import pytest

from schemas.errors import UsageError
from stream.reports.gathering import gather
from stream.reports.period import read_period
from tests import sample_record
from tests.records import commit, seconds, segment
from tests.sample_record import page, post, review, smoking

pytestmark = pytest.mark.services

SMOKING = "incidents smoking_seconds smoking_intervals"
VERDICTS = "assessed flagged confirmed overturned unreviewed added counted"


def report(system, period, zone="Europe/Rome", feeds=()):
    """A function from a table's name and some of its columns to their rows."""
    tables = gather(system.database, read_period(period, period, zone), feeds).tables
    return lambda name, columns: [tuple(row[key] for key in columns.split()) for row in tables[name].rows]


def hours(*lengths_s):
    return tuple(round(each / 3600, 6) for each in lengths_s)


def test_a_month_adds_up_with_reviews_over_the_model_and_undated_items_apart(system):
    sample_record.fill(system)
    march = report(system, "2026-03")

    assert march("smoking", f"feed {SMOKING} confirmed intervals_analysed") == [("tv", 2, 9, 3, 1, 4)]
    assert march("smoking", "hours_analysed hours_missed hours_unwatched") == [
        hours(180, 30, 743 * 3600 - 210)
    ]
    assert march("missed", "reason hours_missed") == [("nothing was received", *hours(30))]
    assert march("incidents", "title smoking_seconds is_confirmed") == [("News", 4, False), ("Film", 5, True)]
    assert march("adverts", "magazine pages_analysed percent_of_pages") == [
        ("Home", 2, 100),
        ("Motor", 4, 25),
    ]
    assert march("industries", "industry pages_analysed advert_pages creatives") == [
        ("cars", 6, 2, 1),
        ("food", 6, 1, 1),
    ]
    assert march("adverts_by_industry", "magazine industry percent_of_pages") == [
        ("Home", "cars", 50),
        ("Home", "food", 50),
        ("Motor", "cars", 25),
    ]
    assert march("adverts_to_look_at", "rank magazine page concern placements reasons") == [
        (1, "Motor", 2, 1, 2, "sexism: stereotype"),
        (2, "Home", 2, 0.6, 1, "sexism: stereotype"),
    ]
    assert march("sexism", f"feed {VERDICTS}") == [
        ("press", 4, 3, 1, 0, 2, 0, 3),
        ("social", 7, 3, 1, 1, 1, 1, 3),
    ]
    assert march("tobacco", "feed assessed counted") == [("press", 6, 0), ("social", 7, 1)]
    assert march("items", "feed received scored rejected pending") == [
        ("press", 7, 6, 1, 0),
        ("social", 8, 7, 0, 1),
    ]
    assert march("models", "task") == [("advert",), ("sexism",), ("smoking",), ("tobacco_term",)]

    assert march("undated_videos", f"videos {SMOKING} hours_analysed") == [(1, 1, 3, 1, *hours(60))]
    assert march("undated_adverts", "magazine advert_pages") == [("Almanac", 1)]
    assert march("undated_sexism", "feed flagged") == [("press", 0), ("social", 1)]

    april = report(system, "2026-04", feeds=["tv", "social"])
    assert april("smoking", f"{SMOKING} hours_analysed hours_unwatched") == [(0, 0, 0, 0, 720)]
    assert april("sexism", "feed") == april("undated_adverts", "feed") == []
    assert report(system, None)("about", "first_day last_day") == [(date(2026, 3, 1), date(2026, 3, 10))]
    with pytest.raises(UsageError, match="named 'TV'; choose from 'press', 'social', 'tv'"):
        report(system, "2026", feeds=["TV"])


def test_an_incident_across_midnight_gives_each_day_and_period_its_own_seconds(system):
    smoking(system, "late", [27, 29, 30, 31, 32], at=datetime(2026, 3, 31, 21, 59, 30, tzinfo=UTC))
    assert report(system, "2026")("smoking_by_day", f"day {SMOKING} hours_analysed") == [
        (date(2026, 3, 31), 1, 2, 1, *hours(30)),
        (date(2026, 4, 1), 0, 3, 1, *hours(30)),
    ]
    assert report(system, "2026-Q1")("smoking", SMOKING) == [(1, 2, 1)]
    assert report(system, "2026-Q2")("smoking", SMOKING) == [(0, 3, 1)]
    assert report(system, "2026-Q1", "UTC")("smoking", SMOKING) == [(1, 5, 2)]


def test_days_have_23_and_25_hours_when_the_clocks_change(system):
    smoking(system, "winter", [], at=datetime(2026, 1, 1, tzinfo=UTC))
    for hour in (0, 1, 22):  # 02:30 twice, and 23:30
        smoking(system, "autumn", [0, 1], at=datetime(2026, 10, 25, hour, 30, tzinfo=UTC))
    smoking(system, "next winter", [], at=datetime(2026, 12, 1, tzinfo=UTC))
    days = {
        day: rest for day, *rest in report(system, "2026")("smoking_by_day", f"day hours_missed {SMOKING}")
    }
    assert days[date(2026, 3, 29)] == [23, 0, 0, 0]
    assert days[date(2026, 10, 25)] == [24.95, 3, 6, 3]
    assert days[date(2026, 10, 26)] == [24, 0, 0, 0]


def test_what_is_scored_again_or_received_twice_counts_once(system):
    for attempt, smoky in ((1, range(10)), (2, range(4))):
        smoking(system, "film", smoky, attempt=attempt)
        advert = page(system, "Motor", 1, "cars", attempt=attempt)
        commit(system, advert, post(system, "flagged", 0.9, attempt=attempt))
        if attempt == 1:
            review(system, post(system, "flagged")[0], "sexism", present=False)
    smoking(system, "the same film from a second recorder", range(4))
    march = report(system, "2026-03")
    assert march("smoking", f"{SMOKING} hours_analysed") == [(1, 4, 1, *hours(60))]
    assert march("adverts", "pages_analysed advert_pages") == [(1, 1)]
    assert march("sexism", VERDICTS)[-1] == (1, 1, 0, 1, 0, 0, 0)


def test_air_time_is_a_length_and_a_posted_video_is_no_part_of_it(system):
    short = segment(system, duration_s=2.5)
    commit(system, (short, seconds(short, {1: 0.9, 2: 0.9})))
    smoking(system, "posted", range(7), post=post(system, "look")[0].id)
    march = report(system, "2026-03")
    assert march("smoking", f"{SMOKING} hours_analysed") == [(1, 1.5, 1, *hours(2.5))]
    assert march("posted_videos", f"{SMOKING} hours_analysed hours_missed") == [(1, 7, 1, *hours(60, 0))]


def test_what_only_a_reviewer_found_is_counted(system):
    editorial, slang = page(system, "Motor", 1), post(system, "a cheeky rollie")
    commit(system, editorial, slang)
    review(system, editorial[0], "advert", present=True, flagged=False)
    review(system, editorial[0], "sexism", present=True, flagged=False)
    review(system, slang[0], "tobacco_term", present=True, flagged=False, start=9, end=15)
    march = report(system, "2026-03")
    assert march("industries", "industry advert_pages") == [("unknown", 1)]
    assert march("sexism", "feed added counted") == [("press", 1, 1), ("social", 0, 0)]
    assert march("tobacco", "feed added counted") == [("press", 0, 0), ("social", 1, 1)]
