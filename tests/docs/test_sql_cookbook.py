import re
from datetime import date, timedelta
from decimal import Decimal
from pathlib import Path
from unittest.mock import ANY

import pytest

from stream.store.querying import read_only_query
from tests import sample_record
from tests.records import ON_AIR

pytestmark = pytest.mark.services

PAGE = Path(__file__).parents[2] / "docs" / "sql-cookbook.md"

ANSWERS = {
    "How much smoking did each channel show in a quarter?": [("tv", 2, 9, Decimal("0.05"), Decimal("0.008"))],
    "How many one-minute intervals had smoking on each local day?": [(date(2026, 3, 1), 3)],
    "Which programmes showed smoking before 21:00?": [("Film", 1, 5), ("News", 1, 4)],
    "When was a channel not analysed, and why?": [
        (ON_AIR - timedelta(minutes=1), 30, "nothing was received")
    ],
    "What share of each magazine is adverts?": [
        ("Almanac", 1, 1, 100),
        ("Home", 2, 2, 100),
        ("Motor", 4, 1, 25),
    ],
    "Which adverts should we look at first?": [
        ("Motor", 2, 1, "sexism: stereotype"),
        ("Home", 1, 0.7, "sexism: stereotype"),
        ("Home", 2, 0.6, "sexism: stereotype"),
    ],
    "Which adverts ran more than once, and where?": [("cars", 2, "Home, Motor")],
    "Which tobacco terms are used most?": [("vape", 2, 1), ("cigar", 1, 1)],
    "How often do reviewers overturn each model?": [
        ("advert", ANY, 5, 0, 1),
        ("sexism", ANY, 7, 2, 1),
        ("smoking", ANY, 18, 5, 6),
        ("tobacco_term", ANY, 3, 0, 0),
    ],
    "What do the models miss?": [("sexism", 2, 1)],
    "What happened to one item?": [
        (ANY, "received from press"),
        (ANY, "scored in attempt 1"),
        (ANY, "sexism: confirmed by reviewer"),
    ],
    "Does every item add up?": [
        ("press", 8, 7, 1, 0, 1, 0),
        ("social", 9, 8, 0, 1, 1, 1),
        ("tv", 4, 4, 0, 0, 1, 0),
    ],
}


def test_each_query_gives_an_auditor_the_right_answer(system):
    sample_record.fill(system)
    answers = {}
    for question, query in re.findall(
        r"^## (.+?)\n.*?```sql\n(.+?)```", PAGE.read_text("utf-8"), re.S | re.M
    ):
        with read_only_query(system.settings, query) as (_, rows):
            answers[question] = list(rows)
    assert answers == ANSWERS
