import random
from fractions import Fraction
from itertools import pairwise, product

import av
import numpy as np
import pytest
from PIL import Image, ImageOps

from schemas.detections import Gap
from schemas.errors import UnreadableError
from tests.samples import difference, picture, write_audio, write_frames, write_video
from workers.media import containers, decoding, timeline
from workers.media.video import Second, count_seconds, duration, frame_at, read_seconds

SECONDS = 8
NTSC = Fraction(30000, 1001)
FORMS = {
    "plain.mp4": {},
    "index-first.mp4": {"muxer": {"movflags": "faststart"}},
    "fragmented.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "one-keyframe.mp4": {"keyframe_every": 999, "encoder": {"bf": "8", "b_strategy": "0"}},
    "odd-groups.mkv": {"keyframe_every": 37},
    "open-groups.ts": {"keyframe_every": 37, "encoder": {"x264-params": "open-gop=1:b-adapt=0"}},
    "intra-refresh.ts": {"encoder": {"x264-params": "intra-refresh=1:bframes=0"}},
    "starts-at-one-hour.ts": {"start": 3600},
    "clock-wraps.ts": {"start": 95440},
    "no-index.mkv": {"muxer": {"live": "1"}},
    "no-duration.webm": {"codec": "libvpx-vp9", "muxer": {"live": "1"}, "encoder": {"deadline": "realtime"}},
    "vp8.webm": {"codec": "libvpx", "encoder": {"auto-alt-ref": "1", "lag-in-frames": "16"}},
    "hevc-10-bit.mp4": {"codec": "libx265", "pixels": "yuv420p10le", "keyframe_every": 37},
    "hevc.ts": {"codec": "libx265"},
    "interlaced.ts": {"codec": "mpeg2video", "encoder": {"flags": "+ilme+ildct", "bf": "2"}},
    "program-stream.mpg": {"codec": "mpeg2video", "keyframe_every": 15, "encoder": {"bf": "2"}},
    "mpeg4.avi": {"codec": "mpeg4", "encoder": {"bf": "2"}},
    "h264.avi": {},
    "motion-jpeg.mov": {"codec": "mjpeg", "pixels": "yuvj420p"},
    "flash.flv": {},
    "windows.wmv": {"codec": "wmv2"},
    "bare.h264": {},
}


def shown(source, start=0, end=None):
    """For each second, which of the numbered pictures it shows; None in a gap."""
    found = []
    for stretch in read_seconds(source, start, end):
        if isinstance(stretch, Gap):
            found += [None] * count_seconds(stretch.end_s - stretch.start_s)
        else:
            found.append(min(range(20), key=lambda seed: difference(stretch.image, picture(seed))))
    return found


def pixels(stretches):
    return [
        (each.start_s, each.end_s, each.image.tobytes()) for each in stretches if isinstance(each, Second)
    ]


def assert_tiled(source):
    stretches = list(read_seconds(source))
    assert stretches[0].start_s == 0
    assert all(first.end_s == second.start_s for first, second in pairwise(stretches))
    assert stretches[-1].end_s == duration(source)


def assert_ranges_agree(source):
    whole = pixels(read_seconds(source))
    for length in (1, 3):
        starts = range(0, count_seconds(duration(source)), length)
        assert pixels(each for k in starts for each in read_seconds(source, k, k + length)) == whole


def grainy_video(path, seconds=SECONDS, **options):
    """Every frame differs and takes many bytes, so that damage to the file hits the pictures."""
    noise = np.random.default_rng(0)
    frames = [
        (
            Fraction(n, 25),
            Image.blend(picture(n // 25), Image.fromarray(noise.integers(0, 256, (120, 160, 3), "u1")), 0.15),
        )
        for n in range(seconds * 25)
    ]
    return write_frames(path, frames, **options)


def positions(path):
    with av.open(str(path)) as container:
        return [packet.pos for packet in container.demux(video=0) if packet.size]


@pytest.fixture(scope="module", params=FORMS)
def form(request, tmp_path_factory):
    return write_video(
        tmp_path_factory.mktemp("form") / request.param, seconds=SECONDS, **FORMS[request.param]
    )


def test_every_form_shows_each_second_its_own_picture(form):
    assert duration(form) == pytest.approx(SECONDS, abs=0.002)
    assert shown(form) == list(range(SECONDS))
    assert_tiled(form)


def test_ranges_give_the_same_pixels_as_the_whole(form):
    assert_ranges_agree(form)


def test_bytes_give_the_same_as_a_file(form):
    assert pixels(read_seconds(form.read_bytes())) == pixels(read_seconds(form))


@pytest.mark.parametrize(
    "name", ["plain.mp4", "clock-wraps.ts", "no-index.mkv", "flash.flv", "program-stream.mpg"]
)
def test_a_late_range_reads_none_of_the_packets_before_it(tmp_path, monkeypatch, name):
    path = write_video(tmp_path / name, [picture(0), picture(1)] * 20, **FORMS[name])
    duration(path)
    read, all_packets = [], containers.Track.all_packets
    monkeypatch.setattr(
        containers.Track, "all_packets", lambda track: (read.append(1) or each for each in all_packets(track))
    )
    assert shown(path, 36, 38) == [0, 1]
    assert len(read) <= 100


def test_most_frames_are_never_decoded(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mp4", seconds=8, encoder={"b_strategy": "0"})
    decoded, numbered = [], decoding._numbered
    monkeypatch.setattr(decoding, "_numbered", lambda frames: decoded.extend(frames) or numbered(frames))
    assert shown(path) == list(range(8))
    assert len(decoded) < 200 / 3


@pytest.mark.parametrize(
    ("frames", "rate", "ends"),
    [(180, NTSC, [1, 2, 3, 4, 5, 6.006]), (75, 30, [1, 2, 2.5]), (5, 25, [0.2]), (1, 25, [0.04])],
)
@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_the_last_second_ends_with_the_video(tmp_path, name, frames, rate, ends):
    path = write_video(tmp_path / name, seconds=Fraction(frames) / rate, rate=rate)
    assert [second.end_s for second in read_seconds(path)] == ends
    assert list(read_seconds(path, len(ends))) == []


@pytest.mark.parametrize("suffix", ["ts", "mp4"])
def test_segments_of_a_stream_count_each_second_once(tmp_path, suffix):
    frames = [(n / NTSC, picture(n // 180, (32, 32))) for n in range(900)]
    cutting = {"container": "segment", "muxer": {"segment_time": "6.006", "reset_timestamps": "1"}}
    write_frames(tmp_path / f"%d.{suffix}", frames, rate=NTSC, keyframe_every=60, **cutting)
    segments = sorted(tmp_path.iterdir())
    assert [shown(path) for path in segments] == [[number] * 6 for number in range(5)]
    lengths = [second.end_s - second.start_s for path in segments for second in read_seconds(path)]
    assert sum(lengths) == pytest.approx(5 * 6.006)


def test_a_keyframe_that_reaches_into_the_next_second_is_not_chosen(tmp_path):
    frames = [(n / NTSC, picture(int(n >= 59))) for n in range(90)]
    assert shown(write_frames(tmp_path / "a.mp4", frames, rate=NTSC, keyframe_every=59)) == [0, 0, 1]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_one_frame_a_second_is_enough(tmp_path, name, codec):
    path = write_video(tmp_path / name, seconds=12, rate=1, codec=codec, keyframe_every=5)
    assert shown(path) == list(range(12))
    assert_ranges_agree(path)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_held_frame_stands_for_the_seconds_that_it_covers(tmp_path, name):
    times = [*(Fraction(n, 25) for n in range(25)), *(4 + Fraction(n, 25) for n in range(25))]
    path = write_frames(tmp_path / name, [(time, picture(int(time))) for time in times], keyframe_every=99)
    assert shown(path) == [0, 0, 0, 0, 4]
    assert_ranges_agree(path)


def test_an_animated_gif_is_a_video(tmp_path):
    path = tmp_path / "a.gif"
    picture(0).save(path, save_all=True, append_images=[picture(1), picture(2)], duration=[1000, 3000, 1000])
    assert shown(path) == [0, 1, 1, 1, 2]
    assert_ranges_agree(path)


@pytest.mark.parametrize("name", ["a.ts", "a.mkv"])
def test_an_outage_is_a_gap(tmp_path, name):
    times = [Fraction(n, 25) for n in range(200) if not 50 <= n < 150]
    path = write_frames(tmp_path / name, [(time, picture(int(time))) for time in times], encoder={"bf": "0"})
    assert shown(path) == [0, 1, None, None, None, None, 6, 7]
    assert_tiled(path)
    with pytest.raises(UnreadableError, match="no picture at second 3"):
        frame_at(path, 3)


@pytest.mark.parametrize("second_start", [0, 50_000])
def test_joined_recordings_play_one_after_the_other(tmp_path, second_start):
    first = write_video(tmp_path / "a.ts", [picture(k) for k in range(4)], start=100)
    second = write_video(tmp_path / "b.ts", [picture(k, (320, 180)) for k in range(4, 8)], start=second_start)
    joined = first.read_bytes() + second.read_bytes()
    assert (duration(joined), shown(joined)) == (8, list(range(8)))
    assert_ranges_agree(joined)


def test_what_comes_before_the_first_keyframe_is_a_gap(tmp_path):
    path = write_video(tmp_path / "a.ts", seconds=6, encoder={"bf": "0"})
    assert shown(path.read_bytes()[positions(path)[25] :]) == [None, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("name", "codec"), [*product(["a.ts", "a.mkv", "a.mp4"], ["libx264", "libx265"]), ("a.avi", "libx264")]
)
def test_a_wiped_stretch_is_a_gap_and_the_rest_keeps_its_time(tmp_path, name, codec):
    path = grainy_video(tmp_path / name, codec=codec)
    data, places = bytearray(path.read_bytes()), positions(path)
    data[places[65] : places[135]] = bytes(places[135] - places[65])
    assert shown(bytes(data)) == [0, 1, 2, None, None, None, 6, 7]
    assert_ranges_agree(bytes(data))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_zeros_inside_one_frame_are_a_gap(tmp_path, name, codec):
    path = grainy_video(tmp_path / name, seconds=3, codec=codec, keyframe_every=25, encoder={"crf": "10"})
    data, at = bytearray(path.read_bytes()), positions(path)[0] + 2000
    data[at : at + 200] = bytes(200)
    assert shown(bytes(data)) == [None, 1, 2]


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_zeros_after_a_frame_are_only_padding(tmp_path, name):
    with (
        av.open(str(write_video(tmp_path / "plain.ts"))) as plain,
        av.open(str(tmp_path / name), "w") as padded,
    ):
        stream = padded.add_stream_from_template(plain.streams.video[0])
        for packet in filter(lambda packet: packet.size, plain.demux()):
            longer = av.Packet(bytes(packet) + bytes(512))
            longer.pts, longer.dts, longer.duration = packet.pts, packet.dts, packet.duration
            longer.time_base, longer.is_keyframe, longer.stream = packet.time_base, packet.is_keyframe, stream
            padded.mux(longer)
    assert shown(tmp_path / name) == [0, 1, 2]


def test_a_download_cut_short_ends_in_a_gap(tmp_path):
    path = grainy_video(tmp_path / "a.mp4", muxer={"movflags": "faststart"})
    assert shown(path.read_bytes()[: positions(path)[90] + 9]) == [0, 1, 2, 3, None, None, None, None]


def test_a_segment_cut_short_is_read_as_far_as_it_goes(tmp_path):
    path = grainy_video(tmp_path / "a.ts")
    assert shown(path.read_bytes()[: positions(path)[95] + 200]) == [0, 1, 2, 3]


def test_a_flipped_bit_in_a_time_adds_no_hours(tmp_path):
    path = write_video(tmp_path / "a.ts", seconds=4)
    data = bytearray(path.read_bytes())
    data[data.index(b"\0\0\1\xe0", positions(path)[40]) + 10] ^= 0x20
    assert duration(bytes(data)) == 4


@pytest.mark.parametrize("name", ["a.ts", "a.mkv", "a.mp4", "a.avi", "a.flv"])
def test_any_damage_gives_a_reason_or_seconds_that_tile_and_agree(tmp_path, name):
    whole, chance = grainy_video(tmp_path / name, seconds=4, keyframe_every=30).read_bytes(), random.Random(0)
    for _ in range(10):
        data = bytearray(whole)
        for _ in range(3):
            at = chance.randrange(len(data))
            data[at : at + 200] = chance.randbytes(200)
        try:
            duration(bytes(data))
        except UnreadableError:
            continue
        assert_tiled(bytes(data))
        assert_ranges_agree(bytes(data))


@pytest.mark.parametrize("rotation", [90, 180, -90])
def test_rotated_video_is_upright(tmp_path, rotation):
    path = write_video(tmp_path / "a.mp4", [picture().rotate(-rotation, expand=True)] * 3, rotation=rotation)
    image = frame_at(path, 2)
    assert image.size == (160, 120)
    assert difference(image, picture()) < 4


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_narrow_pixels_are_made_square(tmp_path, name):
    path = write_video(tmp_path / name, [picture(size=(80, 120))], pixel_shape=2)
    assert frame_at(path, 0).size == (160, 120)


@pytest.mark.parametrize("border", [(0, 32), (64, 0), (64, 32)])
def test_black_bars_are_cropped(tmp_path, border):
    image = frame_at(write_video(tmp_path / "a.mp4", [ImageOps.expand(picture(), border)]), 0)
    assert image.size == pytest.approx((160, 120), abs=4)


@pytest.mark.parametrize("lit", [None, (70, 50, 80, 60), (0, 60, 160, 120), (20, 10, 60, 40)])
def test_a_dark_scene_stays_whole(tmp_path, lit):
    night = Image.new("RGB", (160, 120))
    if lit:
        night.paste("orange", lit)
    assert frame_at(write_video(tmp_path / "a.mp4", [night]), 0).size == (160, 120)


def test_evidence_is_the_chosen_frame_at_full_size(tmp_path):
    path = grainy_video(tmp_path / "a.mp4", seconds=3)
    assert [frame_at(path, k).tobytes() for k in range(3)] == [
        each.image.tobytes() for each in read_seconds(path)
    ]
    assert next(read_seconds(path, side=60)).image.size == (80, 60)


def test_a_file_that_changes_is_read_anew(tmp_path):
    assert duration(write_video(tmp_path / "a.mp4", seconds=2)) == 2
    assert duration(write_video(tmp_path / "a.mp4", seconds=3)) == 3


def test_each_unreadable_file_names_its_cause(tmp_path):
    whole = write_video(tmp_path / "a.mp4").read_bytes()
    fragmented = write_video(tmp_path / "b.mp4", **FORMS["fragmented.mp4"]).read_bytes()
    fragment = fragmented.index(b"moof") - 4
    for cause, source in [
        ("the file is empty", b""),
        ("the file is incomplete", whole[: len(whole) // 2]),
        ("without its initialisation segment", fragmented[fragment:]),
        ("only a header", fragmented[:fragment]),
        ("no video track", write_audio(tmp_path / "c.m4a")),
        ("no video track", write_audio(tmp_path / "d.m4a", cover=picture())),
        ("not a video", b"just words"),
    ]:
        with pytest.raises(UnreadableError, match=cause) as caught:
            duration(source)
        assert str(tmp_path) not in str(caught.value)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile a.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\na.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_nothing_else_even_when_it_is_not_recognised(tmp_path, monkeypatch, playlist):
    write_video(tmp_path / "a.ts")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(UnreadableError, match="a playlist"):
        duration(playlist.encode())
    monkeypatch.setattr(containers, "is_playlist", lambda head: False)
    with pytest.raises(UnreadableError):
        duration(playlist.encode())


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_video_that_states_a_length_past_the_limit_is_refused_unread(tmp_path, monkeypatch, name):
    monkeypatch.setattr(timeline, "MAX_VIDEO_SECONDS", 2)
    monkeypatch.delattr(timeline, "read_stamps")
    with pytest.raises(UnreadableError, match="longer than"):
        duration(write_video(tmp_path / name))


def test_a_late_start_does_not_count_towards_the_limit(tmp_path):
    assert duration(write_video(tmp_path / "a.mkv", start=timeline.MAX_VIDEO_SECONDS)) == 3


def test_a_video_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(timeline, "MAX_VIDEO_SECONDS", 2)
    with pytest.raises(UnreadableError, match="longer than"):
        duration(write_video(tmp_path / "a.ts"))


def test_a_filler_packet_marked_as_a_keyframe_spoils_no_picture(eval_data):
    """This XviD file has one after its first frame. Decoding from there would build on grey."""
    path = eval_data / "smoking/video-clips/hmdb51_A_Beautiful_Mind_2_smoke_u_cm_np1_fr_goo_0.avi"
    with av.open(path) as container:
        frames = [frame.to_image() for frame in container.decode(video=0)]
    nearest = [min(difference(second.image, frame) for frame in frames) for second in read_seconds(path)]
    assert nearest == pytest.approx([0, 0, 0], abs=1)
