from concurrent.futures import ThreadPoolExecutor

import pytest

from stream.audit.erasure import erase_items
from stream.console.review import queue
from stream.console.review.questions import Scope
from tests import holdings

pytestmark = pytest.mark.services


def ask(system, reviewer="ada", share=0, **scope):
    with system.database.connection() as transaction:
        return queue.hand_out(transaction, reviewer, Scope(**scope), share)


def answer(system, question, present, reviewer="ada", note=None):
    with system.database.connection() as transaction:
        queue.answer(transaction, reviewer, question.id, present, note)


def undo(system):
    with system.database.connection() as transaction:
        return queue.undo_last(transaction, "ada")


def test_the_likeliest_comes_first_within_the_chosen_task_and_feed(system):
    low, high = holdings.post(system, "a", sexism=0.6), holdings.post(system, "b", sexism=0.9)
    other_feed = holdings.post(system, "c", sexism=0.7, feed="forum")
    advert = holdings.page(system, scores={"advert": 0.8})
    assert ask(system, task="advert").items == [advert]
    assert ask(system, feed="forum").items == [other_feed]
    order = []
    while question := ask(system, task="sexism", feed="social"):
        order += question.items
        answer(system, question, True)
    assert order == [high, low]


def test_two_reviewers_are_never_handed_the_same_item(system, site):
    items = [holdings.post(system, "a cigar", terms=["cigar"], sexism=0.9) for _ in range(4)]
    with ThreadPoolExecutor(6) as threads:
        handed = dict(enumerate(threads.map(lambda number: ask(system, f"reviewer {number}"), range(6))))
    assert sorted(question.items[0] for question in handed.values() if question) == sorted(items)
    number, question = next(pair for pair in handed.items() if pair[1])
    assert ask(system, f"reviewer {number}").id == question.id
    site.sql(
        "UPDATE state.questions SET changed_at = now() - interval '1 hour' WHERE question = %s", question.id
    )
    assert ask(system, "latecomer").items == question.items
    assert ask(system, f"reviewer {number}") is None


def test_an_incident_over_two_segments_is_one_decision(system, site):
    first = holdings.video(system, {4: 0.7, 5: 0.8})
    second = holdings.video(system, {0: 0.9, 2: 0.6}, after_s=6)
    question = ask(system)
    assert [(part.item, part.start, part.end) for part in question.parts] == [
        (first, 4, 6),
        (second, 0, 1),
        (second, 2, 3),
    ]
    assert ask(system, "bo") is None
    answer(system, question, False, note="a lollipop")
    assert site.sql(
        "SELECT count(DISTINCT decision), count(*), min(verdict), min(note) FROM audit.reviews"
    ) == [(1, 3, "overturned", "a lollipop")]
    assert site.sql("SELECT * FROM audit.incidents") == []
    assert ask(system) is None


def test_undo_adds_a_row_and_asks_again(system, site):
    item = holdings.post(system, "a", sexism=0.9)
    holdings.post(system, "b", sexism=0.8)
    question = ask(system)
    answer(system, question, False)
    answer(system, question, True)  # A second click on the same form.
    assert ask(system).items != [item]
    assert undo(system)
    assert site.sql("SELECT verdict, stands FROM audit.reviews ORDER BY review") == [
        ("overturned", False),
        ("undo", False),
    ]
    assert ask(system).items == [item]
    assert not undo(system)


def test_a_skip_records_nothing_and_leaves_the_rest_of_the_video(system, site):
    holdings.video(system, {1: 0.9, 2: 0.9, 20: 0.7, 21: 0.7}, duration_s=30)
    answer(system, ask(system), None)
    later = ask(system)
    assert later.parts[0].start == 20
    answer(system, later, None)
    assert ask(system) is None
    assert ask(system, "bo").parts[0].start == 1
    assert site.sql("SELECT * FROM audit.reviews") == []


def test_unflagged_items_are_mixed_in_and_a_miss_is_recorded_as_one(system, site):
    holdings.post(system, "flagged", sexism=0.9)
    missed = holdings.post(system, "missed", sexism=0.2)
    question = ask(system, share=1, task="sexism")
    assert (question.items, question.sampled) == ([missed], True)
    answer(system, question, True)
    assert site.sql("SELECT verdict, present, flagged, sampled FROM audit.reviews") == [
        ("overturned", True, False, True)
    ]
    assert not ask(system, share=1, task="sexism").sampled


def test_samples_cover_texts_without_terms_and_seconds_of_video(system):
    holdings.post(system, "a cigar", terms=["cigar"])
    plain = holdings.post(system, "a cheroot")
    holdings.video(system, {0: 0.9, 2: 0.9}, duration_s=3)
    text = ask(system, task="tobacco_term", only_samples=True)
    assert (text.items, text.parts[0].model) == ([plain], holdings.CARDS["tobacco_term"].id)
    [second] = ask(system, task="smoking", only_samples=True).parts
    assert (second.start, second.end) == (1, 2)


def test_an_erased_item_leaves_the_queue(system):
    item = holdings.post(system, "a", sexism=0.9)
    assert ask(system).items == [item]
    with system.database.connection() as transaction:
        erase_items(transaction, [item], by="ada")
    assert ask(system) is None


def test_a_page_whose_file_has_expired_is_asked_about_only_for_its_text(system):
    item = holdings.page(system, text="a cigar", terms=["cigar"], scores={"advert": 0.99})
    with system.database.connection() as transaction:
        erase_items(transaction, [item], by="retention", cause="retention", scope="media")
    assert ask(system).task == "tobacco_term"
    with system.database.connection() as connection:
        assert [each.task for each in queue.waiting(connection)] == ["tobacco_term"]
