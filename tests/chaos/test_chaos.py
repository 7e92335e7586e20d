import pytest

from tests.chaos.run import run_chaos

pytestmark = pytest.mark.services

# Those that pass within seconds and have no other test. One that may delay an alert comes early.
QUICK_FAULTS = [
    "kill_postgres",
    "kill_the_sealer",
    "kill_kafka",
    "cut_before_a_commit_is_answered",
    "kill_the_feeds",
    "cut_before_a_commit_arrives",
]


def test_the_books_are_right_after_faults(tmp_path):
    run_chaos(tmp_path, tmp_path, QUICK_FAULTS, posts=1_200, seed=0)
