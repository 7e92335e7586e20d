from dataclasses import replace

import numpy as np
import pytest

from schemas.detections import Detection
from schemas.errors import ServiceError, UsageError
from schemas.feeds import FeedSettings
from schemas.messages import Post
from schemas.models import ModelSettings
from stream.audit.erasure import erase_items
from stream.learning.cases import reviewed_cases
from stream.learning.comparison import Comparison, compare, own_card, promote
from stream.learning.live import copied_models, live_models
from stream.learning.training import taught_candidate
from stream.learning.versions import (
    Errors,
    Trial,
    add_version,
    find_version,
    live_version,
    roll_back,
    store_files,
)
from stream.store.reviews import undo
from tests import holdings, records
from workers.analysis.jobs import Embedding, Findings
from workers.learning.cases import clips_of
from workers.smoking.heads import Heads, load_heads

pytestmark = pytest.mark.services

LOLLIPOP, CIGARETTE, CIGAR = 1, 2, 3


def train(archive, task="smoking"):
    return taught_candidate(archive, task, (), None, "rita")


def make_live(archive, version, force=False):
    promote(archive, version, compare(archive, version), "rita", force=force)


def cases(archive, task="smoking"):
    with archive.database.connection() as connection:
        return reviewed_cases(connection, task)


@pytest.fixture
def reviewed(made_up):
    made_up.pages(7, LOLLIPOP, 0.7, present=False)
    made_up.pages(7, CIGARETTE, 0.7, present=True)
    made_up.pages(6, CIGAR, 0.3, present=True)


def test_twenty_reviews_make_a_candidate_that_names_what_it_would_change(archive, made_up, reviewed, site):
    lollipops, cigars = made_up.pages(3, LOLLIPOP, 0.65), made_up.pages(2, CIGAR, 0.35)
    others = made_up.pages(2, CIGARETTE, 0.6) + made_up.pages(5, 9, 0.8, feed="other")
    compared = compare(archive, train(archive))
    assert (compared.reviews.labels, compared.reviews.live.total, compared.reviews.candidate.total) == (
        20,
        13,
        0,
    )
    assert (compared.compared, len(compared.more), len(compared.fewer)) == (32, 8, 10)
    assert {str(item) for item in cigars} <= {change.item for change in compared.more}
    assert {str(item) for item in lollipops} <= {change.item for change in compared.fewer}
    assert not {str(item) for item in others} & {change.item for change in compared.more + compared.fewer}
    assert own_card(copied_models(site.settings), "smoking") == made_up.card, "nothing is live yet"


def test_a_promotion_reaches_another_machine_is_logged_and_rolls_back(
    archive, made_up, reviewed, site, tmp_path
):
    elsewhere = site.settings.model_copy(update={"models": ModelSettings(trained=tmp_path / "elsewhere")})

    def models_in_use():
        with archive.database.connection() as transaction:
            here, there = copied_models(site.settings), live_models(transaction, elsewhere)
        assert own_card(here, "smoking") == own_card(there, "smoking")
        return own_card(here, "smoking").id

    used = [models_in_use()]
    for _ in range(2):
        made_up.pages(2, CIGAR, 0.3, present=True)
        make_live(archive, train(archive))
        used.append(models_in_use())
    assert len(set(used)) == 3
    for earlier in (used[1], used[0]):
        site.call("models", "rollback", "smoking")
        assert models_in_use() == earlier
    with (
        pytest.raises(UsageError, match="nothing to roll back"),
        archive.database.connection() as transaction,
    ):
        roll_back(transaction, "smoking", "rita")
    assert site.sql("SELECT version, rolls_back, live FROM audit.promotions ORDER BY promotion") == [
        ("smoking-v1", False, False),
        ("smoking-v2", False, False),
        ("smoking-v1", True, False),
        ("smoking-v0", True, True),
    ]
    site.call("verify")


def test_a_worse_candidate_is_refused_unless_forced(archive, made_up, reviewed, site):
    train(archive)
    made_up.pages(30, LOLLIPOP, 0.7, present=True)
    assert "makes more errors" in site.call("models", "promote", "smoking", status=2).stderr
    assert not site.sql("TABLE audit.promotions")
    assert "smoking-v1 is live" in site.call("models", "promote", "smoking-v1", "--force").stdout
    assert site.sql("SELECT forced, (comparison ->> 'fewer')::int FROM audit.promotions") == [(True, 37)]
    assert [each["name"] for each in site.lines("models") if each["live"]] == [
        "advert-v0",
        "sexism-v0",
        "smoking-v1",
        "tobacco_term-v0",
    ]


def test_a_gain_on_files_does_not_make_up_for_a_loss_on_reviews():
    def trial(live, candidate):
        errors = {
            "live": Errors(false_flags=live, misses=0),
            "candidate": Errors(false_flags=candidate, misses=0),
        }
        return Trial(against="smoking-v0", labels=100, **errors)

    assert Comparison(
        live="smoking-v0", candidate="smoking-v1", reviews=trial(2, 9), files=trial(90, 5)
    ).is_worse


def test_no_version_is_judged_on_what_it_learnt_by_heart(archive, made_up):
    for look in range(20):
        made_up.pages(1, 100 + look, 0.5, present=look % 2 == 0)
    first = train(archive)
    make_live(archive, first, force=True)
    compared = compare(archive, train(archive))
    assert compared.reviews.live.total == compared.reviews.candidate.total >= 8


def test_a_promotion_that_another_overtook_is_refused(archive, reviewed):
    first, second = train(archive), train(archive)
    outdated = compare(archive, second)
    make_live(archive, first)
    with pytest.raises(UsageError, match="smoking-v1 was promoted meanwhile"):
        promote(archive, second, outdated, "rita", force=True)
    with archive.database.connection() as connection:
        assert live_version(connection, "smoking") == find_version(connection, "Smoking-v1")


def test_a_copy_that_was_deleted_is_never_taken_for_the_shipped_model(archive, reviewed, site):
    make_live(archive, train(archive))
    next(copied_models(site.settings).trained.iterdir()).unlink()
    with pytest.raises(ServiceError, match="run `mediawatch models`"):
        copied_models(site.settings)
    site.call("models")
    assert "lesson" in own_card(copied_models(site.settings), "smoking").recipe


def test_the_comparison_honours_a_threshold_that_the_feed_sets(archive, reviewed):
    feeds = {"magazines": FeedSettings(thresholds={"smoking": 0.01})}
    fixed = replace(archive, settings=archive.settings.model_copy(update={"feeds": feeds}))
    compared = compare(fixed, train(fixed))
    assert not compared.more
    assert not compared.fewer


def test_the_segments_of_an_incident_are_one_clip_and_each_second_has_its_scene(archive, made_up):
    for after_s in (0, 6, 3_600):
        item = made_up.video(dict.fromkeys(range(6), 0.9), {0: LOLLIPOP, 4: CIGARETTE}, after_s=after_s)
        made_up.review(item, False, 0, 4)
        made_up.review(item, True, 4, 6)
    found = cases(archive)
    assert sum(case.weight for case in found) == pytest.approx(6)
    assert len(set(clips_of(found))) == 2
    for case in found:
        assert case.features["clip"] @ holdings.direction(CIGARETTE if case.label else LOLLIPOP) > 0.7


def test_a_review_of_a_post_is_about_the_picture_that_was_flagged(archive, made_up):
    item = archive.identifier.item(Post(feed="social", text="Look"))
    found = Detection(task="smoking", score=0.9, flagged=True, model=made_up.card.id, detail={"picture": 1})
    seen = [Embedding("clip-made-up", holdings.direction(n), picture=n) for n in range(3)]
    records.commit(
        archive,
        (
            item,
            Findings(
                (found,), (made_up.card,), "Look", (*seen, Embedding("text-made-up", holdings.direction(9)))
            ),
        ),
    )
    made_up.review(item.id, False)
    [case] = cases(archive)
    assert list(case.features) == ["clip"]
    assert case.features["clip"] == pytest.approx(holdings.direction(1), abs=1e-3)


def test_what_was_undone_or_erased_teaches_nothing(archive, made_up):
    kept, erased, undone = made_up.pages(3, LOLLIPOP, 0.7)
    decisions = [made_up.review(item, False) for item in (kept, erased, undone)]
    with archive.database.connection() as transaction:
        undo(transaction, "rita", decisions[-1])
        erase_items(transaction, [erased], by="rita")
    assert [case.subject for case in cases(archive)] == [str(kept)]


def test_reviews_that_cannot_teach_say_why(archive, made_up):
    with pytest.raises(UsageError, match="has no reviews"):
        train(archive)
    made_up.pages(3, LOLLIPOP, 0.7, present=False, card=records.CARD)
    with pytest.raises(UsageError, match="rescore smoking --reviewed"):
        train(archive)
    made_up.review(made_up.video({1: 0.9, 2: 0.9}, {0: LOLLIPOP}), False)
    with pytest.raises(UsageError, match="all of one clip"):
        train(archive)


def test_overturned_terms_raise_the_threshold_of_their_feed(archive, made_up):
    card = own_card(ModelSettings(), "tobacco_term")
    for number, score in enumerate([0.55, 0.6, 0.95] * 7):
        item = archive.identifier.item(Post(feed="social", text=f"Camel {number}"))
        detail = {"term": "Camel", "start": 0, "end": 5}
        found = Detection(task="tobacco_term", score=score, flagged=True, model=card.id, detail=detail)
        records.commit(archive, (item, Findings((found,), (card,))))
        made_up.review(item.id, score > 0.9, 0, 5, "tobacco_term")
    candidate = train(archive, "tobacco_term")
    compared = compare(archive, candidate)
    assert 0.6 < float(candidate.notes["threshold in social"]) < 0.95
    assert compared.reviews.candidate.total == 0
    assert [change.term for change in compared.fewer] == ["Camel"] * 14


@pytest.mark.models
def test_a_candidate_with_other_heads_is_judged_on_the_media(archive, made_up, tmp_path):
    made_up.pages(3, LOLLIPOP, 0.7, present=False)
    heads = load_heads(ModelSettings())
    eager = (replace(head, bias=head.bias + np.float32([0, 30])) for head in (heads.filter, heads.confirm))
    (folder := tmp_path / "eager").mkdir()
    Heads(*eager, heads.product).save(folder)
    with archive.database.connection() as transaction:
        candidate = add_version(transaction, "smoking", store_files(transaction, folder), {}, "rita")
    compared = compare(archive, candidate)
    assert (compared.reviews.live.false_flags, compared.reviews.candidate.false_flags) == (0, 3)
    assert compared.is_worse
    assert len(compared.more) == 3
