"""What is written well is read back, and all else gets a reason."""

import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from schemas.errors import UnreadableError, UsageError
from schemas.values import storable
from tests.generated import damaged, json_values, jumbles
from workers.learning.examples import read_examples
from workers.media.posts import Columns, read_posts
from workers.media.times import read_time

OFFSETS = st.integers(-12 * 4, 14 * 4).map(lambda quarters: timezone(timedelta(minutes=15 * quarters)))
MOMENTS = st.integers(10**9, 4 * 10**9).flatmap(lambda s: OFFSETS.map(lambda z: datetime.fromtimestamp(s, z)))
SPELLINGS = (
    datetime.isoformat,
    format_datetime,
    datetime.timestamp,
    lambda moment: round(moment.timestamp() * 1000),
    lambda moment: f"{moment:%Y. %m. %d. %H:%M:%S %z}",
    lambda moment: f"{moment:%Y/%m/%d %I:%M:%S %p %z}",
    lambda moment: f"{moment:%a %b %d %H:%M:%S %z %Y}",
)
TIMES = st.sampled_from(["2024-03-14T14:05:00+02:00", "Thu, 14 Mar 2024 14:05 GMT", "3/14/2024 3:05 PM"])
TABLE_WORDS = ("text", "id", "date", "time", ",", ";", "\t", '"', "\n", "\r", " ", "\0", "\ufeff", *"{}[]:")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("generated")


def written(path, text):
    path.write_bytes(text.encode())
    return path


@given(MOMENTS, st.sampled_from(SPELLINGS))
def test_a_time_is_read_as_the_instant_that_was_written(moment, spell):
    assert read_time(spell(moment), None, None) == moment


@given(
    TIMES.flatmap(lambda time: damaged(time, *"-:./+ TZ")),
    st.sampled_from([None, ZoneInfo("Europe/Rome")]),
    st.none() | jumbles("%Y", "%m", "%d", "%H", "%z", "%", "-", most=4),
)
def test_any_other_time_or_format_gives_an_instant_or_a_reason(text, zone, form):
    with suppress(UnreadableError):
        assert read_time(text, zone, form).tzinfo == UTC


@given(
    st.lists(st.tuples(st.text(st.characters()), json_values), min_size=1, max_size=4),
    st.sampled_from([0, 1, 2]),
)
def test_json_gives_its_texts_whatever_else_it_holds(folder, rows, layout):
    posts = [{"text": text, "date": other, "user": other} for text, other in rows]
    layouts = ("\n".join(map(json.dumps, posts)), json.dumps(posts), json.dumps({"data": posts}, indent=1))
    found = read_posts(written(folder / "posts.json", layouts[layout]))
    assert [row.text for row in found] == [storable(post["text"]) for post in json.loads(layouts[1])]


@given(
    damaged('id,text,date\n1,"Hi, you",2024-03-14\n2,Ho,\n', *TABLE_WORDS)
    | damaged('{"text": "Hi", "id": 1}\n{"text": "Ho", "at": 1710425100}\n', *TABLE_WORDS),
    st.sampled_from(["posts.csv", "posts.jsonl", "posts"]),
    st.sampled_from(["utf-8", "utf-16", "cp1250", "hex", "rot13", "idna", "\0"]),
)
def test_a_damaged_table_gives_numbered_rows_or_a_reason(folder, text, name, encoding):
    with suppress(UnreadableError, ValidationError):
        rows = list(read_posts(written(folder / name, text), Columns(encoding=encoding)))
        assert [row.part for row in rows] == list(range(1, len(rows) + 1))


@given(damaged('text,label,terms\n"A cigar, please",yes,"[[2, 7]]"\nTea,no,[]\n', "path", *TABLE_WORDS))
def test_a_damaged_table_of_examples_gives_examples_or_a_reason(folder, text):
    with suppress(UsageError):
        assert read_examples(written(folder / "examples.csv", text))
