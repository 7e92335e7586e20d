from contextlib import closing

import pytest

from schemas.errors import ServiceError, UsageError
from schemas.models import ModelSettings
from tests.faulty_work import shout
from workers.analysis.analyst import Analyst

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def analyst():
    with closing(Analyst(ModelSettings())) as analyst:
        yield analyst


@pytest.mark.parametrize(("fault", "cause"), [("bug", "KeyError"), ("segfault", "crashed"), ("hang", "hung")])
def test_only_the_subject_that_fails_is_rejected(analyst, fault, cause):
    before, rejection, after = analyst.each(shout, ["before", fault, "after"])
    assert (before, after) == ("BEFORE", "AFTER")
    assert cause in rejection.reason


def test_a_child_that_is_killed_once_costs_no_item(analyst, tmp_path):
    killed_once = tmp_path / "killed"
    assert analyst.each(shout, [killed_once]) == [str(killed_once).upper()]


def test_a_full_disk_stops_the_work_and_rejects_nothing(analyst):
    with pytest.raises(ServiceError, match="No space left"):
        analyst.each(shout, ["full"])


def test_missing_models_stop_the_work_and_reject_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDIAWATCH_CACHE", str(tmp_path))
    with (
        closing(Analyst(ModelSettings(backbones=tmp_path))) as analyst,
        pytest.raises(UsageError, match="lacks"),
    ):
        analyst.each(shout, ["bug"])
