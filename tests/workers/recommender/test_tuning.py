import numpy as np
import pytest

from schemas.errors import UsageError
from schemas.models import ModelSettings
from tests.panels import write_recording
from workers.recommender.drawing import Pose
from workers.recommender.model import FILE, RatingModel
from workers.recommender.network import ChangeNetwork
from workers.recommender.reactions import encoder_of
from workers.recommender.tuning import fine_tune

pytestmark = pytest.mark.models


def test_whole_network_is_tuned_on_simulated_recordings_and_judged_on_other_viewers(tmp_path):
    rows = ["Path, Viewer, Advert, Rating"]
    for viewer in range(10):
        for advert in range(2):
            liked = (viewer + advert) % 2
            path = write_recording(
                tmp_path / f"{viewer}-{advert}.mp4", [[Pose()], [Pose(smile=liked)]], viewer
            )
            rows.append(f"{path.name}, viewer {viewer}, advert {advert}, {5 if liked else 1}")
    (tmp_path / "ratings.csv").write_text("\r\n".join(rows), "utf-8-sig")

    candidate = fine_tune(tmp_path, ModelSettings(threads=1), epochs=1)

    assert (candidate.evaluation.viewers, candidate.shortcoming) == (5, None)
    (tmp_path / FILE).write_bytes(candidate.file)
    model = RatingModel.in_use(ModelSettings(trained=tmp_path))
    first_layer = ChangeNetwork({}, ModelSettings()).resnet.conv1.weight.detach().numpy()
    assert not np.allclose(model.network_weights()["conv1.weight"], first_layer)
    assert encoder_of(model) != encoder_of(RatingModel())


@pytest.mark.parametrize(
    ("table", "fault"),
    [
        ("path,viewer,advert,rating\na.mp4,v,a,6", "row 1: rating"),
        ("path,viewer,advert,stars\na.mp4,v,a,3", "with the columns"),
        ("path,viewer,advert,rating\na.mp4,v,a,3\nb.mp4,v,a,4", "row 2: .* already"),
        ("path;viewer;advert;rating\n\ngone.mp4;v;a;3", "row 1: there is no file .*gone.mp4"),
        ("path,viewer,advert,rating\n.\\a.mp4,v,a,3", "a.mp4: the file is empty"),
    ],
)
def test_fault_in_the_table_of_ratings_is_named(tmp_path, table, fault):
    (tmp_path / "ratings.csv").write_text(table, "utf-8")
    (tmp_path / "a.mp4").touch()
    with pytest.raises(UsageError, match=fault):
        fine_tune(tmp_path, ModelSettings(), epochs=1)
