from dataclasses import replace

import numpy as np
import pytest

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings, Thresholds
from tests.holdings import direction
from workers.learning.cases import Case, clips_of, thinned
from workers.learning.lessons import Lesson
from workers.learning.teaching import Taught, left_out, teach
from workers.learning.thresholds import in_feed
from workers.sexism.fusion import Fusion

CARD = ModelCard(
    task="sexism", method="default", threshold=0.5, recipe={"heads": ["a"], "clip": {"precision": 8}}
)
SHIPPED = Taught.load(ModelSettings(), CARD)


def case(seed, score, label=None, look=0, feed="tv", **answer):
    vector = direction(look) + direction(1_000 + seed)
    found = Detection(task="sexism", score=score, flagged=score >= 0.5, model=CARD.id, **answer)
    return Case(f"item {seed}", feed, found, {"clip": vector / np.linalg.norm(vector)}, label)


def flags(taught, asked):
    return taught.score(asked) >= taught.threshold(asked.feed)


@pytest.mark.parametrize(("score", "label"), [(0.95, True), (0.6, False), (0.3, True)])
def test_twenty_reviews_with_one_answer_leave_other_feeds_and_clear_cases_alone(score, label):
    taught = teach(SHIPPED, [case(seed, score, label) for seed in range(20)])
    assert flags(taught, case(50, score)) == label
    assert flags(taught, case(51, 0.99, look=1))
    assert not flags(taught, case(52, 0.01, look=1))
    assert flags(taught, case(53, 0.55, look=1, feed="other"))
    assert not flags(taught, case(54, 0.45, look=1, feed="other"))


def test_a_lesson_leaves_the_scores_of_unlike_material_as_they_are():
    taught = teach(SHIPPED, [case(seed, 0.1, True) for seed in range(100)])
    assert flags(taught, case(200, 0.1))
    assert taught.score(case(201, 0.1, look=1)) == 0.1


def test_a_rare_kind_of_mistake_is_learnt_among_many_confirmations():
    overturned = [case(seed, 0.8, False, look=1) for seed in range(200, 208)]
    taught = teach(SHIPPED, [*(case(seed, 0.8, True) for seed in range(200)), *overturned])
    assert [flags(taught, case(300, 0.8, look=look)) for look in (0, 1)] == [True, False]


def test_overturning_the_surest_flags_never_flags_the_clearly_harmless():
    taught = teach(SHIPPED, [case(seed, 0.9999, False) for seed in range(100)])
    assert not flags(taught, case(200, 0.9999))
    assert not flags(taught, case(201, 1e-9))


@pytest.mark.parametrize("others", [1, 60])
def test_a_lesson_keeps_no_embedding_of_an_item_that_stands_apart(others):
    apart = case(99, 0.6, False, look=1)
    taught = teach(SHIPPED, [apart, apart, apart, *(case(seed, 0.6, True) for seed in range(others))])
    assert all(
        max(ground.centres @ apart.features["clip"]) < 0.6 for ground in taught.lesson.grounds.values()
    )


def test_what_had_nothing_to_look_at_stays_at_zero():
    assert teach(SHIPPED, [case(seed, 0.0, True) for seed in range(3)]).score(case(9, 0.0)) == 0


def test_a_fusion_is_learnt_where_picture_and_text_must_agree():
    chance, cases = np.random.default_rng(0), []
    for seed in range(120):
        visual, text = chance.choice([0.1, 0.8], 2).tolist()
        cases.append(
            case(seed, max(visual, text), min(visual, text) > 0.5, detail={"visual": visual, "text": text})
        )
    taught = teach(SHIPPED, cases)
    assert taught.fusion != Fusion()
    assert all(flags(taught, each) == each.label for each in cases)


def test_a_clip_cannot_vouch_for_itself():
    """Each clip's label is a toss-up, so only a leak could get them right."""
    frames = [
        replace(
            case(100 * clip + frame, 0.5, clip % 2 == 0, look=clip, start_s=frame), subject=f"clip {clip}"
        )
        for clip in range(20)
        for frame in range(10)
    ]
    answers = left_out(SHIPPED, frames)
    assert np.mean([np.greater_equal(*answers[frame.key]) == frame.label for frame in frames]) < 0.7
    assert all(flags(teach(SHIPPED, frames), frame) == frame.label for frame in frames[::40])


def test_repeats_of_a_picture_are_one_clip():
    one, other = case(1, 0.5), case(2, 0.5)
    first, second, repeat = clips_of([one, other, replace(one, subject="aired again", feed="another")])
    assert first == repeat != second


def test_an_hour_of_one_answer_weighs_as_much_as_a_second():
    hour = [replace(case(0, 0.9, True, start_s=second), subject="film") for second in range(3_600)]
    kept = thinned([*hour, replace(case(0, 0.9, True, start_s=4_000), subject="film")])
    assert [each.weight for each in kept] == [0.2] * 5 + [1]


def test_a_lesson_holds_in_another_precision_and_lapses_with_other_heads(tmp_path, caplog):
    taught, asked = teach(SHIPPED, [case(seed, 0.6, seed % 2 == 0) for seed in range(4)]), case(0, 0.6)
    taught.save(tmp_path)

    def lesson(**changes):
        return Lesson.load(
            ModelSettings(trained=tmp_path), CARD.model_copy(update={"recipe": CARD.recipe | changes})
        )

    assert lesson(clip={"precision": 16}).score(0.6, asked.features) == pytest.approx(taught.score(asked))
    assert lesson(heads=["b"]).score(0.6, asked.features) == 0.6 < taught.score(asked)
    assert "train it again" in caplog.text


def test_a_sexism_lesson_stays_in_the_feeds_that_were_reviewed(tmp_path):
    taught = teach(SHIPPED, [case(seed, 0.6, False) for seed in range(9)])
    taught.save(tmp_path)
    for feed, holds in (("tv", True), ("other", False)):
        served = Lesson.load(in_feed(ModelSettings(trained=tmp_path), feed, Thresholds(sexism=0.4)), CARD)
        assert bool(served.grounds) == (taught.score(case(50, 0.6, feed=feed)) < 0.6) == holds


def test_a_setting_wins_over_a_learnt_threshold(tmp_path):
    teach(SHIPPED, [case(seed, 0.6, False) for seed in range(9)]).save(tmp_path)
    learnt = ModelSettings(trained=tmp_path)
    for_all = ModelSettings(trained=tmp_path, thresholds={"sexism": 0.2})
    assert in_feed(learnt, "tv", Thresholds()).thresholds.sexism > 0.5
    assert in_feed(learnt, "other", Thresholds()).thresholds.sexism is None
    assert in_feed(for_all, "tv", Thresholds()).thresholds.sexism == 0.2
    assert in_feed(for_all, "tv", Thresholds(sexism=0.1)).thresholds.sexism == 0.1
