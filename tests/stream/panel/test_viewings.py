"""What each message does to its viewing, with made-up reactions."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from uuid import uuid4

import pytest

from schemas.panel import PanelSettings
from stream.panel import viewings
from stream.panel.advancing import NO_CONSENT, TOO_LATE, Panel
from stream.panel.sweeping import EXPIRED, sweep
from stream.panel.withdrawal import withdraw
from stream.store import outbox
from stream.workbench import Arrival
from tests.panels import add_adverts, reaction, take_seat
from workers.analysis.jobs import Findings

pytestmark = pytest.mark.services

NOTHING = Findings((), ())


@pytest.fixture(autouse=True)
def adverts(system, tmp_path):
    add_adverts(system, tmp_path, "a", "b", "c")


def seen(system, seat, sample, lift=0.0, score=40, **fields):
    found = replace(NOTHING, reaction=reaction(lift, score))
    return system.identifier.item(seat.message(sample, **fields)), found


def said(system, seat, **fields):
    return system.identifier.item(seat.message(**fields)), NOTHING


def commit(system, *answers, panel=None):
    with system.database.connection() as transaction:
        (panel or Panel(system.settings.panel)).record(transaction, answers)


def reasons(site):
    return [reason for (reason,) in site.sql("SELECT reason FROM audit.items WHERE status = 'rejected'")]


def test_late_doubled_and_missing_frames_have_their_stated_outcomes(site, system):
    seat = take_seat(system)
    commit(system, seen(system, seat, 0, 1), seen(system, seat, 3, -1))
    commit(system, seen(system, seat, 1, 2), seen(system, seat, 3, 2, offset_s=1.9, title="again"))
    commit(system, said(system, seat, ended=True), seen(system, seat, 4, 2))
    commit(system, said(system, seat, rating=2), said(system, seat, ended=True))
    commit(system, said(system, seat, rating=5))

    assert site.sql("SELECT start_s, score FROM audit.detections ORDER BY start_s") == [
        (0, 4),
        (0.5, pytest.approx(11 / 3)),
        (1.5, 3),
    ]
    assert site.sql("SELECT status, rating, face_s FROM audit.viewings") == [("finished", 2, 1.5)]
    assert site.value("SELECT series FROM state.viewings") == bytes([40, 40, 0, 40])
    assert reasons(site) == [TOO_LATE.reason]


def test_two_agents_with_the_same_frames_count_them_once_and_switch_once(site, system):
    seat = take_seat(system)
    answers = [seen(system, seat, sample, -1) for sample in range(10)]
    with ThreadPoolExecutor(4) as agents:
        list(agents.map(lambda _: [commit(system, answer) for answer in answers], range(4)))
    outbox.relay(system.database, system.producer)

    assert site.sql("SELECT predicted, face_s FROM audit.viewings") == [(2, 5)]
    [switch] = map(json.loads, site.topic("recommendations"))
    assert (switch["viewing"], switch["advert"], switch["offset_s"]) == (str(seat.viewing), "a", 2.5)
    assert site.sql(
        "SELECT rank, advert, reason FROM audit.recommendations JOIN audit.models USING (model)"
    ) == [
        (1, "b", "new"),
        (2, "c", "new"),
    ]


def test_switch_follows_neighbours_as_they_arrive_and_withdraw(site, system):
    panel, series = Panel(PanelSettings(method="published", top=1)), [60, 10, 60, 60, 20, 60]

    def watch_first_advert(lift):
        seat = take_seat(system)
        site.sql("UPDATE state.viewings SET advert = 'a' WHERE viewing = %s", seat.viewing)
        commit(system, *(seen(system, seat, k, lift, score) for k, score in enumerate(series)), panel=panel)
        return seat

    def recommended():
        seat = watch_first_advert(-2)
        advert = site.value("SELECT advert FROM audit.recommendations WHERE viewing = %s", seat.viewing)
        with system.database.connection() as transaction:
            assert viewings.own(transaction, seat.viewer, seat.viewing).switch == bool(advert)
        return seat, advert

    assert recommended()[1] is None
    neighbour = seat = watch_first_advert(2)
    commit(system, said(system, seat, rating=1))
    for _ in "bc":
        seat = take_seat(system, after=seat)
        commit(system, said(system, seat, rating={"b": 2, "c": 5}[seat.advert]))
    switched, advert = recommended()
    assert advert == take_seat(system, after=switched).advert == "c"
    withdraw(system, neighbour.viewer)
    assert recommended()[1] is None


def test_advice_is_the_same_when_a_backlog_brings_the_rating_with_the_switch(site, system):
    peer = None
    for _ in "abc":
        peer = take_seat(system, after=peer)
        commit(system, said(system, peer, rating=5))

    def advice(ratings):
        seat = take_seat(system)
        site.sql("UPDATE state.viewings SET advert = 'a' WHERE viewing = %s", seat.viewing)
        frames = [seen(system, seat, sample, -3) for sample in range(6)]
        commit(system, *frames, *(said(system, seat, rating=rating) for rating in ratings))
        return site.sql("SELECT advert, expected FROM audit.recommendations WHERE viewing = %s", seat.viewing)

    assert advice([]) == advice([5]) != []


def test_withdrawal_erases_one_viewer_and_a_replay_brings_nothing_back(site, system):
    leaver, stayer = take_seat(system), take_seat(system)
    answers = [seen(system, seat, sample, -1) for seat in (leaver, stayer) for sample in range(6)]
    commit(system, *answers, said(system, leaver, rating=1))

    assert site.call("panel", "withdraw", leaver.viewer).stdout.startswith("Erased 7 items.")
    commit(system, *answers, seen(system, leaver, 6))

    for table in ("audit.viewings", "audit.recommendations", "state.samples"):
        assert site.sql(f"SELECT DISTINCT viewer FROM {table}") == [(stayer.viewer,)]
    assert site.value("SELECT count(*) FROM record.detections") == 6
    assert site.sql("SELECT key FROM state.outbox WHERE topic = 'recommendations'") == [
        (str(stayer.viewing),)
    ]
    assert reasons(site) == [NO_CONSENT.reason]
    site.call("verify")


def test_frame_that_expires_unread_is_rejected_and_a_rating_still_counts(site, system):
    rater, leaver, slow = (take_seat(system) for _ in range(3))
    with system.database.connection() as transaction:
        for seat, fields in ((rater, {"sample": 0}), (rater, {"rating": 4}), (leaver, {"sample": 0})):
            viewings.receive(transaction, system, seat.viewer, seat.message(**fields))
    site.sql("UPDATE state.pending SET received_at = now() - interval '2 minutes'")
    site.sql("UPDATE state.viewings SET changed_at = now() - interval '3 minutes'")
    with system.database.connection() as transaction:
        viewings.receive(transaction, system, slow.viewer, slow.message(0))

    sweep(system)
    commit(system, seen(system, rater, 0))

    assert reasons(site) == [EXPIRED.reason] * 2
    assert site.sql("SELECT status, rating, face_s FROM audit.viewings ORDER BY started_at") == [
        ("finished", 4, 0),
        ("abandoned", None, 0),
        ("watching", None, 0),
    ]


def test_viewing_whose_messages_no_agent_has_read_outlives_a_request_for_the_next(site, system):
    seat = take_seat(system)
    site.sql("UPDATE state.viewings SET status = 'abandoned'")
    assert take_seat(system, after=seat) == seat
    commit(system, seen(system, seat, 0), said(system, seat, rating=4))
    assert site.sql("SELECT rating, face_s FROM audit.viewings") == [(4, 0.5)]


def test_frame_without_consent_is_refused_before_it_is_decoded(system):
    seat = take_seat(system)
    arrivals = [Arrival(seen(system, each, 0)[0]) for each in (seat, replace(seat, viewing=uuid4()))]
    with system.database.connection() as connection:
        admitted = Panel(system.settings.panel).admit(connection, arrivals)
    assert [each.rejection for each in admitted] == [None, NO_CONSENT]
