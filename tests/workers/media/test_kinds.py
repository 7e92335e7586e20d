import random

import pytest

from schemas.errors import UnreadableError
from tests.samples import picture, write_audio, write_pages, write_picture, write_text_pdf, write_video
from workers.media import sources
from workers.media.kinds import sniff


@pytest.fixture
def path(tmp_path):
    return tmp_path / "no-extension"


@pytest.mark.parametrize("form", ["JPEG", "PNG", "GIF", "AVIF", "PDF"])
def test_pictures_and_pdfs_are_scans(path, form):
    assert sniff(write_picture(path, format=form)) == "scan"


def test_a_pdf_with_lines_before_its_header_is_a_scan(path):
    path.write_bytes(b"Content-Type: application/pdf\r\n\r\n" + write_text_pdf(path, ["a"]).read_bytes())
    assert sniff(path) == "scan"


@pytest.mark.parametrize("container", ["mp4", "mpegts", "matroska", "avi", "flv", "h264"])
def test_videos_are_segments(path, container):
    assert sniff(write_video(path, seconds=1, container=container)) == "segment"


def test_an_animated_gif_is_a_segment(path):
    assert sniff(write_pages(path, [picture(0), picture(1)], format="GIF")) == "segment"


@pytest.mark.parametrize(
    "content",
    [
        b"a",
        b"BMW has a new advert out, and it is dreadful",
        b"P1 in the race today",
        b"it starts with %PDF-1.4 and then goes on",
        b"text\nwith a \0 in it\n",
        b'{"text": "hello"}',
        "árvíztűrő".encode("utf-16"),
        "árvíztűrő".encode("cp1250"),
    ],
)
def test_text_is_posts(path, content):
    path.write_bytes(content)
    assert sniff(path) == "post"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "the file is empty"),
        (b"#EXTM3U\n#EXTINF:3,\na.ts\n", "a playlist"),
        (random.Random(0).randbytes(5000), "not a picture, PDF, video"),
        (bytes(5000), "not a picture, PDF, video"),
    ],
    ids=["empty", "playlist", "noise", "zeros"],
)
def test_anything_else_is_refused_with_its_cause(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(UnreadableError, match=cause):
        sniff(path)


def test_audio_is_refused(path):
    with pytest.raises(UnreadableError, match="no video track"):
        sniff(write_audio(path, cover=picture()))


def test_a_file_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 10)
    with pytest.raises(UnreadableError, match="larger than"):
        sniff(write_picture(path, format="PNG"))
