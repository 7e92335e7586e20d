import json

import pytest
from typer.testing import CliRunner

from benchmarks.simulated_panel import shuffled
from schemas.errors import UsageError
from stream.cli import app
from tests.panels import add_adverts, reaction, simulated_panel, write_recording
from tests.samples import write_video
from workers.recommender.drawing import Pose
from workers.recommender.model import FILE

pytestmark = pytest.mark.services


@pytest.fixture
def call(site):
    """A command in this process, which saves its start."""

    def call(*arguments):
        return (
            CliRunner()
            .invoke(app, list(map(str, arguments)), env=site.environment, catch_exceptions=False)
            .stdout
        )

    return call


def test_catalogue_takes_playable_videos_and_never_moves_a_name(call, tmp_path):
    soap, tea = write_video(tmp_path / "soap.mp4"), write_video(tmp_path / "tea.mp4", seconds=2)
    call("panel", "add", soap)
    call("panel", "retire", "soap")
    assert '"retired":true' in call("panel", "adverts", "--json")
    call("panel", "add", soap)
    with pytest.raises(UsageError, match="already called soap"):
        call("panel", "add", tea, "--name", "soap")
    with pytest.raises(UsageError, match=r"old\.avi: browsers cannot play it"):
        call("panel", "add", tea, write_video(tmp_path / "old.avi", codec="mpeg4"))
    with pytest.raises(UsageError, match="8-bit 4:2:0"):
        call("panel", "add", write_video(tmp_path / "master.mp4", seconds=1, rate=2, pixels="yuv422p"))
    assert call("panel", "adverts").splitlines()[2].split() == ["soap", "3.0", "False", "0", "0"]
    assert "tea" not in call("panel", "adverts")


def store(system, panel):
    with system.database.connection() as transaction, transaction.cursor() as cursor:
        cursor.execute("DELETE FROM state.viewings")
        cursor.executemany(
            "INSERT INTO state.viewers (viewer, link_digest, feed) VALUES (%s, %s, 'simulated')"
            " ON CONFLICT DO NOTHING",
            [(each.viewer, each.viewer.encode()) for each in panel],
        )
        cursor.executemany(
            "INSERT INTO state.viewings (viewer, advert, rating, series, expression_sum, change_sum, encoder,"
            " status, expected, rated, compared) VALUES (%s, %s, %s, %s, %s, %s, %s, 'finished', 3, 1, 1)",
            [
                (
                    each.viewer,
                    each.advert,
                    each.rating,
                    each.series,
                    each.expression,
                    each.change.tobytes(),
                    reaction().encoder,
                )
                for each in panel
            ],
        )


def test_face_model_is_promoted_only_when_a_simulated_panel_shows_that_it_helps(call, site, system, tmp_path):
    panel, model = simulated_panel()[:330], site.settings.models.trained / FILE
    add_adverts(system, tmp_path, *{each.advert for each in panel}, seconds=1)

    store(system, shuffled(panel))
    assert "Faces do not help to predict ratings" in call("evaluate", "rating")
    assert "Not promoted: it does not beat the average rating" in call("train", "rating")
    assert not model.exists()

    store(system, panel)
    assert "Faces help to predict ratings" in call("train", "rating")
    assert model.exists()


@pytest.mark.models
def test_recording_is_scored_alike_with_and_without_the_record_and_never_stored(call, site, tmp_path):
    clip = write_recording(tmp_path / "clip.mp4", [[Pose()], [Pose(smile=1)], [], [], [Pose()]])
    with pytest.raises(UsageError, match="needs a viewer whose consent is on record"):
        call("run", clip, "--as", "webcam")
    viewer = call("panel", "invite", "--consent", "form 12").split()[0]
    options = (clip, "--as", "webcam", "--meta", f"viewer={viewer}")

    result = json.loads(call("analyze", *options, "--json"))
    assert json.loads(call("run", *options, "--json")) == result

    instants = [each["detail"]["instant"] for each in result["detections"]]
    assert [each["start_s"] for each in result["detections"]] == [0, 0.5, 2]
    assert result["detections"][-1]["score"] == pytest.approx(sum(instants) / 3)
    assert result["gaps"] == [{"start_s": 1, "end_s": 2, "reason": "no face"}]
    assert [path.name for path in (site.settings.home / "media").rglob("*")] == ["store-id"]
    call("erase", "--viewer", viewer)
    assert site.value("SELECT count(*) FROM record.detections") == 0
