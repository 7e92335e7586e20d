import base64
import io
import re
import socketserver
import struct
import threading
import time
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import pairwise

import psutil
import pytest

from stream.ingest.feeds import cutter
from stream.ingest.feeds.discreet import without_secrets
from stream.ingest.feeds.source import FeedError
from stream.ingest.feeds.video import LiveVideo
from tests import samples
from tests.publishers import Answer, self_signed, website
from workers.media.video import read_seconds

RATE = 10
PASSWORD = "hunter2"


@contextmanager
def camera(h264):
    """An RTSP server (RFC 2326) that sends H.264 over RTP (RFC 6184) and then says no more."""
    units = [unit.rstrip(b"\0") for unit in h264.split(b"\0\0\1")[1:]]
    login = base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
    sdp = "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(ConnectionError):
                while request := b"".join(iter(lambda: self.rfile.readline().strip(b"\r\n"), b"")).decode():
                    self.answer(request)
                    if request.startswith("PLAY"):
                        self.play()
                        self.rfile.read()

        def answer(self, request):
            status, headers, body = "200 OK", "Session: 1", ""
            if login not in request:
                status, headers = "401 Unauthorized", 'WWW-Authenticate: Basic realm="camera"'
            elif request.startswith("DESCRIBE"):
                headers, body = f"Content-Type: application/sdp\r\nContent-Length: {len(sdp)}", sdp
            elif request.startswith("SETUP"):
                headers += "\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1"
            number = re.search(r"CSeq: (\d+)", request)[1]
            self.wfile.write(f"RTSP/1.0 {status}\r\nCSeq: {number}\r\n{headers}\r\n\r\n{body}".encode())

        def play(self):
            frames = 0
            for number, unit in enumerate(units):
                is_frame = unit[0] & 31 in (1, 5)
                header = struct.pack(
                    "!BBHII", 128, 96 + 128 * is_frame, number, 1 + frames * 90_000 // RATE, 1
                )
                self.wfile.write(struct.pack("!cBH", b"$", 0, 12 + len(unit)) + header + unit)
                frames += is_frame

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def film(path, **options):
    return samples.write_video(path, seconds=12, rate=RATE, keyframe_every=RATE, **options).read_bytes()


def until_it_fails(follower):
    try:
        while True:
            time.sleep(follower.step().rest_s)
    except FeedError as error:
        return [arrival.item.message for haul in follower.hauls for arrival in haul.arrivals], str(error)


def shown(follower, messages):
    """Which of the film's seconds each second of the segments shows."""
    return [
        min(range(12), key=lambda n: samples.difference(second.image, samples.picture(n)))
        for message in messages
        for second in read_seconds(follower.content(message.media))
    ]


def test_an_rtsp_camera_is_cut_into_abutting_segments_and_its_silence_is_noticed(
    follow, tmp_path, monkeypatch
):
    monkeypatch.setattr(cutter, "STALL_S", 4)
    with camera(film(tmp_path / "film.h264", encoder={"bf": "0"})) as place:
        follower = follow(video=f"rtsp://admin:{PASSWORD}@{place}/live", segment_s=2)
        messages, fault = until_it_fails(follower)
    assert fault == "the stream sends nothing"
    # ffmpeg gives an RTSP stream's first frame no time, which shifts the first segment by that frame.
    assert shown(follower, messages[1:])[:8] == list(range(3, 11))
    assert sum(message.piece.duration_s for message in messages) == pytest.approx(11.6, abs=0.4)
    assert all(a.at + timedelta(seconds=a.piece.duration_s) == b.at for a, b in pairwise(messages))
    assert not any(PASSWORD.encode() in follower.content(message.media) for message in messages)
    assert not follower.feed.spool.exists()


def test_a_wrong_password_is_named_as_the_cause_but_not_shown(follow):
    with camera(b"") as place:
        _, fault = until_it_fails(follow(video=f"rtsp://admin:hunter3@{place}/live?key=sesame"))
    assert "401" in fault
    assert not re.search("hunter|sesame", fault)


def test_a_transport_stream_keeps_every_second_and_its_codec_up_to_its_end(follow, web, tmp_path):
    content = film(tmp_path / "film.ts", codec="mpeg2video")
    web.pages["/tv"] = lambda _: iter([content])
    follower = follow(video=f"{web.url}/tv", segment_s=4)
    messages, _ = until_it_fails(follower)
    assert shown(follower, messages) == list(range(12))
    assert [message.piece.duration_s for message in messages] == [4, 4, 4]
    assert b"V_MPEG2" in follower.content(messages[0].media)


@pytest.mark.parametrize("restart_s", [0, 5_000])
def test_a_clock_that_jumps_loses_no_second(follow, web, tmp_path, restart_s):
    halves = [
        samples.write_video(
            tmp_path / "half.ts",
            list(map(samples.picture, shows)),
            rate=RATE,
            keyframe_every=RATE,
            start=start,
        ).read_bytes()
        for shows, start in ((range(6), 100), (range(6, 12), restart_s))
    ]
    web.pages["/tv"] = lambda _: iter(halves)
    follower = follow(video=f"{web.url}/tv", segment_s=4)
    messages, _ = until_it_fails(follower)
    assert shown(follower, messages) == list(range(12))
    assert all(a.at + timedelta(seconds=a.piece.duration_s) == b.at for a, b in pairwise(messages))


def test_other_users_of_the_machine_see_no_part_of_the_address(follow, web, tmp_path):
    content, seen = film(tmp_path / "film.ts"), []

    def broadcast(_):
        for child in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                seen.extend(child.cmdline())
        return iter([content])

    web.pages["/o'sesame"] = broadcast
    address = web.url.replace("//", f"//admin:{PASSWORD}@")
    messages, _ = until_it_fails(follow(video=f"{address}/o'sesame?key=simsim"))
    assert messages
    assert {"ffmpeg", "ffprobe"} <= {word.rpartition("/")[2] for word in seen}
    assert not re.search(f"{PASSWORD}|sesame|simsim", " ".join(seen))


def test_ffmpeg_trusts_the_authority_that_the_operator_names_and_no_other(follow, tmp_path, monkeypatch):
    content = film(tmp_path / "film.ts")
    monkeypatch.setattr(LiveVideo, "_is_hls", lambda _: False)
    with website(tls=self_signed(tmp_path / "own.pem", "localhost")) as site:
        site.pages["/tv"] = lambda _: iter([content])
        address = f"{site.url}/tv".replace("127.0.0.1", "localhost")
        assert not until_it_fails(follow(video=address))[0]
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem"))
        assert until_it_fails(follow(video=address))[0]


def test_a_stream_of_pictures_is_timed_as_they_arrive(follow, web):
    jpeg = io.BytesIO()
    samples.picture().save(jpeg, "JPEG")
    part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"
    part %= (jpeg.tell(), jpeg.getvalue())
    kind = {"Content-Type": "multipart/x-mixed-replace; boundary=frame"}
    web.pages["/camera"] = lambda _: Answer((time.sleep(0.25) or part for _ in range(16)), headers=kind)
    messages, _ = until_it_fails(follow(video=f"{web.url}/camera", segment_s=1))
    assert sum(message.piece.duration_s for message in messages) > 2, "at 25 a second they would make 0.64 s"


def test_a_file_on_a_server_is_not_aired_over_and_over(follow, web, tmp_path):
    web.pages["/film.mkv"] = film(tmp_path / "film.mkv")
    messages, fault = until_it_fails(follow(video=f"{web.url}/film.mkv"))
    assert (messages, fault.partition(",")[0]) == ([], "it is a recording")


@pytest.mark.parametrize(
    "said",
    [
        "Error opening input file rtsp://admin:s3c r%40t@camera/streamkey?token=abc123.",
        "Bad login admin:s3c r@t for streamkey, token=abc123",
    ],
)
def test_no_part_of_the_address_is_repeated(said):
    cleaned = without_secrets(said, "rtsp://admin:s3c r%40t@camera/streamkey?token=abc123")
    assert not re.search("s3c|streamkey|abc123", cleaned)
