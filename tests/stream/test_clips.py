import pytest

from schemas.errors import UnreadableError
from stream.clips import CLIP_SECONDS, clip
from tests import samples
from workers.media.video import duration, frame_at


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("late-start.ts", {"codec": "mpeg2video", "start": 1000}),
        ("hevc.mkv", {"codec": "libx265", "start": 3, "rate": 5}),
        ("old.avi", {"codec": "mpeg4"}),
    ],
)
def test_a_clip_shows_the_seconds_that_were_scored(tmp_path, name, options):
    video = samples.write_video(tmp_path / name, seconds=18, keyframe_every=90, **options)
    cut = clip(video, 5)
    assert duration(cut) == pytest.approx(CLIP_SECONDS, abs=0.1)
    for second in (0, 6, 11):
        assert samples.difference(frame_at(cut, second), samples.picture(5 + second)) < 8
    assert list(tmp_path.iterdir()) == [video]


def test_a_file_that_names_another_cannot_open_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    samples.write_video(tmp_path / "other.mp4", seconds=1)
    (tmp_path / "list").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(UnreadableError):
        clip(tmp_path / "list", 0)
