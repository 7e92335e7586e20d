from uuid import uuid4

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from schemas.errors import UnreadableError, UsageError
from stream.cli import app
from stream.demo import drawings
from stream.evidence import sight_of, sight_of_incident
from tests import holdings, samples

pytestmark = pytest.mark.services


@pytest.fixture
def show(site, tmp_path):
    def show(subject, *options, name="shown.jpg"):
        arguments = ["show", str(subject), "-o", str(tmp_path / name), *options]
        CliRunner().invoke(app, arguments, env=site.environment, catch_exceptions=False)
        return Image.open(tmp_path / name)

    return show


def test_the_evidence_is_the_likeliest_frame_or_picture(archive, site, tmp_path):
    holdings.video(archive, {5: 0.7})
    later = samples.write_video(tmp_path / "later.mp4")
    holdings.video(archive, {0: 0.6, 1: 0.9}, path=later, after_s=6, duration_s=3)
    album = tuple(holdings.stored_picture(archive, seed) for seed in range(3))
    post = holdings.post(archive, "a", pictures=album, smoking=0.9, detail={"picture": 2})
    with archive.database.connection() as connection:
        frame = sight_of_incident(connection, site.value("SELECT incident FROM audit.incidents"))
        cause, other = sight_of(connection, post), sight_of(connection, post, 1)
    assert (frame.sha256, frame.second, frame.flagged) == (archive.media.put(later).sha256, 1, True)
    assert (cause.sha256, cause.flagged) == (album[2].sha256, True)
    assert (other.sha256, other.flagged) == (album[1].sha256, False)


def test_a_second_that_was_not_flagged_has_no_box_and_a_wrong_call_gets_a_reason(archive, show, tmp_path):
    video = holdings.video(archive, {0: 0.9}, path=samples.write_video(tmp_path / "a.mp4"), duration_s=3)
    assert samples.difference(show(video, "--second", "2"), samples.picture(2)) < 5
    for call, name, reason in (
        ((uuid4(),), "a.jpg", "no item"),
        ((404,), "a.jpg", "no incident"),
        (("a.mp4",), "a.jpg", "is no id"),
        ((holdings.post(archive, "a"),), "a.jpg", "no such picture"),
        ((holdings.page(archive), "--second", "1"), "a.jpg", "the id of a video"),
        ((video, "--second", "3"), "a.jpg", "no picture at second 3"),
        ((video,), "a.mp4", "JPEG"),
        ((video,), "missing/a.jpg", "folder that exists"),
    ):
        with pytest.raises((UsageError, UnreadableError), match=reason):
            show(*call, name=name)
    assert not (tmp_path / "a.jpg").exists()


@pytest.mark.models
def test_an_incident_is_shown_with_a_box_around_its_cause(archive, site, show, tmp_path):
    empty = Image.new("RGB", (640, 360), "dimgray")
    smoking, cigarette = empty.copy(), drawings.cigarette(0).resize((280, 280))
    smoking.paste(cigarette, (350, 60), cigarette)
    film = samples.write_video(tmp_path / "a.mp4", [empty, smoking], rate=5)
    holdings.video(archive, {1: 0.99}, path=film, duration_s=2)
    red, green, blue = np.asarray(show(site.value("SELECT incident FROM audit.incidents")), int).T
    columns, rows = np.nonzero(
        (np.minimum(red, green) > 170) & (green - blue > 100) & (abs(red - green) < 25)
    )
    assert 200 < columns.min() < 490 < columns.max()
    assert 30 < rows.min() < 250 < rows.max()
