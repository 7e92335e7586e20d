from schemas.detections import Detection
from tests.holdings import direction
from workers.analysis.jobs import Embedding, Findings
from workers.analysis.searches import Search, searched

BEER = Search("beer", "a glass of beer", direction(1), 0.3)


def test_a_scene_that_matches_is_flagged_second_by_second():
    seconds = [
        Detection(task="smoking", score=0, flagged=False, start_s=at, end_s=at + 1, model="m")
        for at in (60, 61, 62, 64, 65)
    ]
    scenes = [Embedding("clip-a", direction(look), at) for look, at in ((0, 60), (1, 61), (2, 65))]
    findings = searched(Findings(tuple(seconds), (), embeddings=tuple(scenes)), [BEER])
    found = [(each.task, each.start_s, each.end_s) for each in findings.detections[5:]]
    assert found == [("search:beer", 61, 62), ("search:beer", 62, 63), ("search:beer", 64, 65)]


def test_a_post_answers_with_its_nearest_picture_and_a_text_not_at_all():
    pictures = tuple(Embedding("clip-a", direction(place), picture=place) for place in range(3))
    [found] = searched(Findings((), (), embeddings=pictures), [BEER]).detections
    assert (found.flagged, found.detail) == (True, {"picture": 1})
    assert not searched(Findings((), (), embeddings=(Embedding("text-a", direction(1)),)), [BEER]).cards


def test_another_threshold_is_another_model():
    assert BEER.card("clip-a").id != Search(BEER.name, BEER.words, BEER.vector, 0.31).card("clip-a").id
