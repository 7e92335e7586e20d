from concurrent.futures import ThreadPoolExecutor

import pytest

from stream.audit.erasure import erase_items
from stream.console.review import queue
from stream.console.review.questions import Scope
from tests import holdings

pytestmark = pytest.mark.services


def ask(archive, reviewer="ada", share=0, **scope):
    with archive.database.connection() as transaction:
        return queue.hand_out(transaction, reviewer, Scope(**scope), share)


def answer(archive, question, present, reviewer="ada", note=None):
    with archive.database.connection() as transaction:
        queue.answer(transaction, reviewer, question.id, present, note)


def undo(archive):
    with archive.database.connection() as transaction:
        return queue.undo_last(transaction, "ada")


def test_the_likeliest_comes_first_within_the_chosen_task_and_feed(archive):
    low, high = holdings.post(archive, "a", sexism=0.6), holdings.post(archive, "b", sexism=0.9)
    other_feed = holdings.post(archive, "c", sexism=0.7, feed="forum")
    advert = holdings.page(archive, scores={"advert": 0.8})
    assert ask(archive, task="advert").items == [advert]
    assert ask(archive, feed="forum").items == [other_feed]
    order = []
    while question := ask(archive, task="sexism", feed="social"):
        order += question.items
        answer(archive, question, True)
    assert order == [high, low]


def test_two_reviewers_are_never_handed_the_same_item(archive, site):
    items = [holdings.post(archive, "a cigar", terms=["cigar"], sexism=0.9) for _ in range(4)]
    with ThreadPoolExecutor(6) as threads:
        handed = dict(enumerate(threads.map(lambda number: ask(archive, f"reviewer {number}"), range(6))))
    assert sorted(question.items[0] for question in handed.values() if question) == sorted(items)
    number, question = next(pair for pair in handed.items() if pair[1])
    assert ask(archive, f"reviewer {number}").id == question.id
    site.sql(
        "UPDATE state.questions SET changed_at = now() - interval '1 hour' WHERE question = %s", question.id
    )
    assert ask(archive, "latecomer").items == question.items
    assert ask(archive, f"reviewer {number}") is None


def test_an_incident_over_two_segments_is_one_decision(archive, site):
    first = holdings.video(archive, {4: 0.7, 5: 0.8})
    second = holdings.video(archive, {0: 0.9, 2: 0.6}, after_s=6)
    question = ask(archive)
    assert [(part.item, part.start, part.end) for part in question.parts] == [
        (first, 4, 6),
        (second, 0, 1),
        (second, 2, 3),
    ]
    assert ask(archive, "bo") is None
    answer(archive, question, False, note="a lollipop")
    assert site.sql(
        "SELECT count(DISTINCT decision), count(*), min(verdict), min(note) FROM audit.reviews"
    ) == [(1, 3, "overturned", "a lollipop")]
    assert site.sql("SELECT * FROM audit.incidents") == []
    assert ask(archive) is None


def test_undo_adds_a_row_and_asks_again(archive, site):
    item = holdings.post(archive, "a", sexism=0.9)
    holdings.post(archive, "b", sexism=0.8)
    question = ask(archive)
    answer(archive, question, False)
    answer(archive, question, True)  # A second click on the same form.
    assert ask(archive).items != [item]
    assert undo(archive)
    assert site.sql("SELECT verdict, stands FROM audit.reviews ORDER BY review") == [
        ("overturned", False),
        ("undo", False),
    ]
    assert ask(archive).items == [item]
    assert not undo(archive)


def test_a_skip_records_nothing_and_leaves_the_rest_of_the_video(archive, site):
    holdings.video(archive, {1: 0.9, 2: 0.9, 20: 0.7, 21: 0.7}, duration_s=30)
    answer(archive, ask(archive), None)
    later = ask(archive)
    assert later.parts[0].start == 20
    answer(archive, later, None)
    assert ask(archive) is None
    assert ask(archive, "bo").parts[0].start == 1
    assert site.sql("SELECT * FROM audit.reviews") == []


def test_unflagged_items_are_mixed_in_and_a_miss_is_recorded_as_one(archive, site):
    holdings.post(archive, "flagged", sexism=0.9)
    missed = holdings.post(archive, "missed", sexism=0.2)
    question = ask(archive, share=1, task="sexism")
    assert (question.items, question.sampled) == ([missed], True)
    answer(archive, question, True)
    assert site.sql("SELECT verdict, present, flagged, sampled FROM audit.reviews") == [
        ("overturned", True, False, True)
    ]
    assert not ask(archive, share=1, task="sexism").sampled


def test_samples_cover_texts_without_terms_and_seconds_of_video(archive):
    holdings.post(archive, "a cigar", terms=["cigar"])
    plain = holdings.post(archive, "a cheroot")
    holdings.video(archive, {0: 0.9, 2: 0.9}, duration_s=3)
    text = ask(archive, task="tobacco_term", only_samples=True)
    assert (text.items, text.parts[0].model) == ([plain], holdings.CARDS["tobacco_term"].id)
    [second] = ask(archive, task="smoking", only_samples=True).parts
    assert (second.start, second.end) == (1, 2)


def test_an_erased_item_leaves_the_queue(archive):
    item = holdings.post(archive, "a", sexism=0.9)
    assert ask(archive).items == [item]
    with archive.database.connection() as transaction:
        erase_items(transaction, [item], by="ada")
    assert ask(archive) is None


def test_a_page_whose_file_has_expired_is_asked_about_only_for_its_text(archive):
    item = holdings.page(archive, text="a cigar", terms=["cigar"], scores={"advert": 0.99})
    with archive.database.connection() as transaction:
        erase_items(transaction, [item], by="retention", cause="retention", scope="media")
    assert ask(archive).task == "tobacco_term"
    with archive.database.connection() as connection:
        assert [each.task for each in queue.waiting(connection)] == ["tobacco_term"]
