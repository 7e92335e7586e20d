import numpy as np
import pytest

from schemas.messages import Inline
from schemas.models import ModelSettings
from tests.panels import jpeg, write_recording
from tests.samples import write_frames
from workers.recommender.drawing import Pose, draw_frame
from workers.recommender.pairs import PairReader
from workers.recommender.reactions import NO_FACE, SEVERAL_FACES, ReactionReader
from workers.recommender.recordings import NO_PICTURE, reactions_in

pytestmark = pytest.mark.models

CALM, GLAD, NOBODY = (Inline(data=jpeg(*poses)) for poses in ([Pose()], [Pose(smile=1)], []))


@pytest.fixture(scope="module")
def reader():
    return ReactionReader(ModelSettings())


def test_no_face_and_several_faces_get_no_rating(reader):
    pair = Inline(data=jpeg(Pose(x=-70), Pose(x=70)))
    assert [PairReader(reader).react(frame, CALM) for frame in (NOBODY, pair)] == [NO_FACE, SEVERAL_FACES]


def test_prior_rates_a_smile_above_a_frown(reader):
    glad, cross = (reader.react(reader.look(draw_frame(2, Pose(smile))), None) for smile in (1, -1))
    assert glad.lift > cross.lift + 0.5


def test_face_that_changes_matches_fewer_keypoints(reader):
    still, moved = (PairReader(reader).react(frame, CALM) for frame in (CALM, GLAD))
    assert still.keypoint_score > moved.keypoint_score > 0
    assert not np.allclose(still.change, moved.change)


def test_face_that_has_just_appeared_is_rated_by_its_expression(reader):
    found = PairReader(reader).react(GLAD, NOBODY)
    assert (found.change, found.keypoint_score, found.lift) == (None, 0, found.expression)


def test_remembered_frame_gives_the_same_reaction_as_a_fresh_agent(reader):
    warm = PairReader(reader)
    warm.react(CALM, None)
    remembered, fresh = warm.react(GLAD, CALM), PairReader(reader).react(GLAD, CALM)
    assert (remembered.lift, remembered.keypoint_score) == (fresh.lift, fresh.keypoint_score)
    assert np.array_equal(remembered.change, fresh.change)


def outline(reader, path):
    return [each if isinstance(each, str) else "face" for each in reactions_in(reader, path)]


@pytest.mark.parametrize("name", ["a.mp4", "a.ts", "a.h264"])
def test_recording_has_one_look_for_each_half_second(reader, tmp_path, name):
    face, empty = draw_frame(1, Pose()), draw_frame(1)
    path = write_frames(tmp_path / name, [(k / 25, face if k < 25 else empty) for k in range(50)])
    assert outline(reader, path) == ["face", "face", NO_FACE, NO_FACE]


def test_frames_that_a_camera_dropped_are_not_guessed(reader, tmp_path):
    path = write_frames(tmp_path / "a.mkv", [(time, draw_frame(1, Pose())) for time in (0, 0.5, 2)], rate=2)
    assert outline(reader, path) == ["face", "face", NO_PICTURE, NO_PICTURE, "face"]


def test_phone_recording_is_turned_upright(reader, tmp_path):
    sideways = draw_frame(1, Pose()).rotate(180)
    assert outline(reader, write_frames(tmp_path / "a.mp4", [(0, sideways)], rate=2, rotation=180)) == [
        "face"
    ]


def test_recording_of_an_empty_room_has_no_face(reader, tmp_path):
    assert outline(reader, write_recording(tmp_path / "a.mp4", [[], []])) == [NO_FACE] * 2


@pytest.mark.accuracy
@pytest.mark.parametrize(
    ("clip", "expected"),
    [
        ("face_noface.mov", ["face"] * 5 + [NO_FACE] * 8),
        ("no_face.mp4", [NO_FACE] * 8),
        ("head-pose-female.mp4", ["face"] * 4),
        ("head-pose-female-and-male.mp4", [SEVERAL_FACES] * 10),
    ],
)
def test_real_faces_are_found_and_counted(reader, eval_data, clip, expected):
    assert outline(reader, eval_data / "faces/clips" / clip) == expected


@pytest.mark.accuracy
def test_real_smile_raises_the_rating(reader, eval_data):
    lifts = [each.lift for each in reactions_in(reader, eval_data / "faces/clips/single_face.mp4")]
    assert abs(lifts[0]) < 0.3
    assert lifts[3] > 0.8
