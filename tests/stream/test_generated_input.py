"""What people type or keep is read back, and a slip of the hand gets a reason."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import UsageError
from stream.audit.checkpoints import Checkpoint, read_checkpoint
from stream.reports.period import read_period
from stream.search.texts import pattern_of, phrases_of, tidy_words
from tests.generated import damaged, jumbles

NOW = datetime(2026, 3, 1, tzinfo=UTC)
KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
UNSIGNED = Checkpoint("mediawatch/log", 1, bytes(32), NOW, KEY.public_key().public_bytes_raw())
CHECKPOINT = replace(UNSIGNED, signature=KEY.sign(UNSIGNED._body()))


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("generated") / "checkpoint.txt"


@given(st.dates(date(1900, 1, 1), date(2999, 12, 31)))
def test_a_day_lies_in_its_month_quarter_and_year_and_they_in_one_another(day):
    names = (day.isoformat(), f"{day:%Y-%m}", f"{day.year}-Q{(day.month + 2) // 3}", str(day.year))
    days = [set(read_period(name, name, "UTC").days(NOW, NOW)) for name in names]
    assert {day} == days[0] < days[1] < days[2] < days[3]


@given(jumbles("2026", *"-Q", most=4), st.just("UTC") | jumbles("Europe", "Rome", "/", "..", most=3))
def test_any_other_period_has_days_or_a_reason(name, zone):
    with suppress(UsageError):
        assert read_period(name, None, zone).days(NOW, NOW)


@given(jumbles(*"\"“”«»'’ \n.*(\\", "cigar"))
def test_any_search_finds_the_words_that_it_was_made_of(typed):
    words = tidy_words(typed)
    assert all(re.search(pattern_of(phrase), words) for phrase in phrases_of(words))


@given(damaged(CHECKPOINT.note, *"\n =", "0001-01-01T00:00+05:00"))
def test_a_changed_checkpoint_is_refused_unless_it_says_the_same(file, note):
    file.write_text(note, "utf-8")
    with suppress(UsageError):
        assert read_checkpoint(file) == CHECKPOINT
