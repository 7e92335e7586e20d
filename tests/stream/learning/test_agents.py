"""Real agents and real models, from a review to a re-scored archive."""

from functools import partial
from uuid import UUID

import pytest

from schemas.messages import Post
from stream.ingest.sending import send
from stream.learning import rescoring
from stream.learning.rescoring import Scope, rescore
from stream.search.pictures import vector_of
from stream.search.saved import Sought, adjust, save
from stream.store.presence import running_agents
from stream.store.reviews import Answer, decide
from stream.workbench import Arrival
from tests import holdings
from tests.sites import eventually

pytestmark = [pytest.mark.services, pytest.mark.models]

SPORTS = ("football", "tennis", "hockey", "rugby", "cricket", "golf")
MATCHES = [f"The {sport} match {news}." for sport in SPORTS for news in ("ended in a draw", "starts at noon")]
ABUSE = "Women are too stupid to vote and belong in the kitchen."


class StoppedError(Exception):
    pass


def stop(_):
    raise StoppedError


def detection(result, task="sexism"):
    [found] = [each for each in result["detections"] if each["task"] == task]
    return found


def start_agent(site, system):
    agent = site.start("agent", "post")

    def is_running():
        with system.database.connection() as connection:
            return running_agents(connection)

    eventually(is_running)
    return agent


def test_a_running_agent_follows_a_promotion_and_the_archive_is_scored_again(site, system, monkeypatch):
    (site.folder / "mediawatch.toml").write_text("[feeds.strict]\nthresholds = { sexism = 0.0001 }")
    (site.folder / "old.csv").write_text("\n".join(["text", *MATCHES, ABUSE]))
    (site.folder / "new.csv").write_text("text\nThe chess match ended in a draw.")
    agent = start_agent(site, system)
    before = site.lines("run", "old.csv")
    assert [detection(result)["flagged"] for result in before] == [False] * 12 + [True]

    # These reviewers hold all talk of matches to be sexist.
    with system.database.connection() as transaction:
        for result in before:
            decide(transaction, "rita", [Answer(UUID(result["item"]), "sexism", True, False)])
    [trained] = site.lines("train", "sexism", "--promote")
    foreseen = {change["item"]: change["candidate_score"] for change in trained["comparison"]["more"]}
    assert len(foreseen) >= 6

    [taught] = site.lines("run", "new.csv")
    assert detection(taught)["model"] != detection(before[0])["model"]
    assert site.lines("analyze", "new.csv") == [taught]
    [strict] = site.lines("run", "new.csv", "--feed", "strict")
    assert detection(strict)["flagged"]
    assert detection(strict)["model"] != detection(taught)["model"]
    assert (
        site.value("SELECT threshold FROM audit.models WHERE model = %s", detection(strict)["model"])
        == 0.0001
    )

    eventually(lambda: not site.sql("TABLE state.unalerted"))
    alerts = partial(site.value, "SELECT count(*) FROM audit.alerts")
    attempts = partial(site.sql, "SELECT attempt, count(*) FROM audit.items GROUP BY 1 ORDER BY 1")
    raised = alerts()
    monkeypatch.setattr(rescoring, "WINDOW", 5)
    with pytest.raises(StoppedError):
        rescore(system, Scope(task="sexism", reviewed=True), alerts=False, show=stop)
    assert attempts() == [(1, 10), (2, 5)]
    assert "Scored 8 again" in site.call("rescore", "sexism", "--reviewed").stdout
    assert attempts() == [(1, 2), (2, 13)]
    assert site.value("SELECT count(*) FROM record.detections WHERE task = 'sexism'") == 15 + 13
    flags = dict(site.sql("SELECT item::text, score FROM audit.detections WHERE task = 'sexism' AND flagged"))
    assert {item: flags[item] for item in foreseen} == pytest.approx(foreseen, abs=2e-3)
    assert (alerts(), site.sql("TABLE state.unalerted")) == (raised, [])

    rescore(system, Scope(feed="files"), alerts=True, show=lambda _: None)
    eventually(lambda: alerts() == raised + len(foreseen))
    assert agent.poll() is None


def test_a_saved_search_runs_on_new_pictures_once_it_is_live(site, system):
    def post(seed, name):
        item = system.identifier.item(
            Post(feed="social", text="", source_id=name, pictures=(holdings.stored_picture(system, seed),))
        )
        send(system, [Arrival(item)])
        eventually(lambda: site.sql("SELECT 1 FROM record.outcomes WHERE item = %s", item.id))
        return item.id

    def answers(item):
        return site.sql(
            "SELECT task, flagged FROM audit.detections WHERE item = %s AND task ~ 'search'", item
        )

    start_agent(site, system)
    first = post(1, "first")
    with system.database.connection() as transaction:
        save(transaction, "logo", Sought(vector_of(transaction, first), item=first), 0.999, "rita")
    assert answers(post(1, "too early")) == []
    with system.database.connection() as transaction:
        adjust(transaction, "logo", 0.999, live=True)
    assert answers(post(1, "alike")) == [("search:logo", True)]
    assert answers(post(2, "unlike")) == [("search:logo", False)]
    assert site.sql("SELECT task FROM state.flags WHERE task ~ 'search'") == [("search:logo",)]
