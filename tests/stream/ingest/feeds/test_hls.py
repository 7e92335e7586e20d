import subprocess
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from deploy.programs import program
from stream.ingest.feeds.source import FeedError
from tests import samples
from tests.publishers import Answer, Channel
from tests.records import ON_AIR
from workers.media.video import Second, read_seconds


def after(seconds):
    return ON_AIR + timedelta(seconds=seconds)


def missed(follower):
    return [haul.missed for haul in follower.hauls if haul.missed]


def abut(messages):
    return all(a.at + timedelta(seconds=a.piece.duration_s) == b.at for a, b in pairwise(messages))


def test_segments_are_kept_as_they_are_and_abut_though_their_dates_jitter(follow, web, clips):
    channel, taken = Channel(web), []
    follower = follow(video=channel.url)
    for n, jitter in enumerate([0, 0.04, -0.3, 0.2]):
        channel.publish(clips[n], 2, after(2 * n + jitter))
        taken += follower.messages()
    assert [follower.content(each.media) for each in taken] == clips[:4]
    assert [each.at for each in taken] == [after(seconds) for seconds in (0, 2, 4, 6)]
    assert not missed(follower)


@pytest.mark.parametrize("dated", [True, False])
def test_a_restart_resumes_with_no_gap_and_no_double(follow, web, clips, dated):
    channel, taken = Channel(web), []
    follower = follow(video=channel.url)
    for n in range(6):
        channel.publish(clips[n], 2, after(2 * n) if dated else None)
        if n % 2:
            taken += follower.messages()
            follower.restart()
    assert [follower.content(each.media) for each in taken] == clips[:6]
    assert abut(taken)


def test_segments_that_left_the_playlist_unread_are_missed_air_time(follow, web, clips):
    channel = Channel(web)
    follower = follow(video=channel.url)
    for n in range(7):
        channel.publish(clips[n], 2, after(2 * n))
        if n in (0, 6):
            follower.look()
    assert missed(follower) == [(after(2), after(8))]


def test_a_playlist_without_dates_is_timed_by_its_arrival(follow, web, clips):
    channel, before = Channel(web), datetime.now(UTC)
    for clip in clips[:3]:
        channel.publish(clip, 2)
    taken = follow(video=channel.url).messages()
    assert before <= taken[0].at + timedelta(seconds=6) <= datetime.now(UTC)
    assert abut(taken)


def test_a_stall_shows_as_missed_though_the_numbers_go_on(follow, web, clips):
    channel = Channel(web)
    follower = follow(video=channel.url)
    channel.publish(clips[0], 2)
    follower.look()
    stalled_at = datetime.now(UTC) - timedelta(minutes=5)
    follower.marks["aired_until"] = stalled_at.isoformat()
    channel.publish(clips[1], 2)
    [message] = follower.messages()
    assert missed(follower) == [(stalled_at, message.at)]
    assert message.at - stalled_at > timedelta(minutes=4.9)


@pytest.mark.parametrize("dated", [True, False])
def test_a_server_that_counts_from_zero_again_is_followed(follow, web, clips, dated):
    channel = Channel(web)
    channel.go_on_from(500)
    follower = follow(video=channel.url)
    channel.publish(clips[0], 2, after(0) if dated else None)
    follower.look()
    if not dated:
        follower.marks["aired_until"] = (datetime.now(UTC) - timedelta(minutes=1)).isoformat()
    channel.go_on_from(0)
    channel.publish(clips[1], 2, after(60) if dated else None)
    assert [follower.content(each.media) for each in follower.messages()] == [clips[1]]
    assert len(missed(follower)) == 1


@pytest.mark.parametrize("dated", [True, False])
def test_a_count_that_restarts_after_a_clock_was_set_back_is_followed(follow, web, clips, dated):
    channel = Channel(web)
    channel.go_on_from(50_000)
    follower = follow(video=channel.url)
    channel.publish(clips[0], 2, after(3600) if dated else None)
    follower.look()
    if not dated:
        follower.marks["aired_until"] = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    channel.go_on_from(0)
    for n in (1, 2):
        channel.publish(clips[n], 2, after(2 * n) if dated else None)
        assert [follower.content(each.media) for each in follower.messages()] == [clips[n]]


def test_a_dated_playlist_from_an_hour_ago_adds_nothing(follow, web, clips):
    channel = Channel(web)
    channel.go_on_from(1800)
    channel.publish(clips[1], 2, after(3600))
    follower = follow(video=channel.url)
    follower.look()
    channel.go_on_from(0)
    channel.publish(clips[0], 2, after(0))
    assert follower.look() == []


@pytest.mark.parametrize("dated", [True, False])
def test_a_caches_older_playlist_adds_nothing(follow, web, clips, dated):
    channel = Channel(web)
    follower = follow(video=channel.url)
    for n in range(3):
        older = web.pages["/live/index.m3u8"](None)
        channel.publish(clips[n], 2, after(2 * n) if dated else None)
    assert len(follower.look()) == 3
    web.pages["/live/index.m3u8"] = older
    assert follower.look() == []


def test_a_segment_that_cannot_be_had_is_tried_three_times_and_then_missed(follow, web, clips):
    channel = Channel(web)
    for n in range(3):
        channel.publish(Answer(status=500) if n == 1 else clips[n], 2, after(2 * n))
    follower = follow(video=channel.url)
    for _ in range(2):
        with pytest.raises(FeedError, match="500"):
            follower.look()
    assert [each.at for each in follower.messages()] == [after(4)]
    assert missed(follower) == [(after(2), after(4))]


def test_a_segment_that_cannot_be_read_is_rejected_and_the_clock_goes_on(follow, web, clips):
    channel = Channel(web)
    for n, content in enumerate([clips[0], b"<html>Sorry</html>", clips[2]]):
        channel.publish(content, 2, after(2 * n))
    arrivals = follow(video=channel.url).look()
    assert [bool(each.rejection) for each in arrivals] == [False, True, False]
    assert arrivals[2].item.origin.at == after(4)


def test_the_best_variant_within_the_height_is_taken_with_the_password(follow, web, clips):
    Channel(web, "720").publish(clips[0], 2)
    web.pages["/tv"] = "#EXTM3U\n" + "".join(
        f"#EXT-X-STREAM-INF:BANDWIDTH={height},{more}\n{height}/index.m3u8\n"
        for height, more in {
            1080: 'RESOLUTION=1920x1080,CODECS="avc1.640028,mp4a.40.2"',
            720: 'RESOLUTION=1280x720,CODECS="avc1.64001f,mp4a.40.2"',
            360: "RESOLUTION=640x360",
            9999: 'CODECS="mp4a.40.2"',
        }.items()
    )
    assert len(follow(video=web.url.replace("//", "//tv:p%40ss@") + "/tv").look()) == 1
    assert {each.headers["Authorization"] for each in web.requests} == {
        f"Basic {b64encode(b'tv:p@ss').decode()}"
    }


@pytest.mark.parametrize(
    "packaging",
    [
        [],
        ["-hls_segment_type", "fmp4"],
        ["-hls_segment_type", "fmp4", "-hls_flags", "single_file"],
        ["-hls_flags", "single_file"],
        ["-hls_key_info_file", "key.info"],
    ],
)
def test_each_packaging_gives_the_same_seconds_once(follow, web, tmp_path, packaging):
    source = samples.write_video(tmp_path / "source.mp4", seconds=4, rate=5, keyframe_every=10)
    (tmp_path / "key.info").write_text("aes.key\naes.key\n")
    (tmp_path / "aes.key").write_bytes(bytes(range(16)))
    command = [program("ffmpeg"), "-v", "error", "-i", source, "-c", "copy", *packaging, "index.m3u8"]
    subprocess.run(command, cwd=tmp_path, check=True)
    web.pages = {f"/{file.name}": file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
    follower = follow(video=f"{web.url}/index.m3u8")
    for _ in range(2):
        with pytest.raises(FeedError, match="has ended"):
            follower.look()
    messages = [arrival.item.message for haul in follower.hauls for arrival in haul.arrivals]
    seconds = [each for message in messages for each in read_seconds(follower.content(message.media))]
    assert [type(each) for each in seconds] == [Second] * 4
    assert all(samples.difference(each.image, samples.picture(n)) < 5 for n, each in enumerate(seconds))
    assert [message.at for message in messages] == [None, None], "a finished playlist tells no air time"


@pytest.mark.parametrize(
    ("path", "page", "fault"),
    [
        ("/a.m3u8", "<html>Log in</html>", "not an HLS playlist"),
        ("/a.m3u8", "#EXTM3U\n#EXTINF:soon,\n0.ts\n", "damaged"),
        ("/a.m3u8", '#EXTM3U\n#EXT-X-KEY:METHOD=SAMPLE-AES,URI="k"\n#EXTINF:2,\n0.ts\n', "DRM"),
        ("/a.m3u8", "#EXTM3U\n#EXTINF:2,\nfile:///0.ts\n", "not http"),
        ("/tv", '#EXTM3U\n#EXTINF:-1 tvg-id="one",One\none.m3u8\n', "list of channels"),
        ("/tv", "#EXTM3U\n#EXTINF:0,One\none.ts\n", "list of channels"),
        ("/tv", "\n<!DOCTYPE html><title>Watch live</title>", "web page"),
    ],
)
def test_an_address_that_cannot_be_played_names_its_fault(follow, web, path, page, fault):
    web.pages[path] = page
    with pytest.raises(FeedError, match=fault):
        follow(video=web.url + path).look()


def test_a_low_latency_playlist_gives_its_whole_segments_at_their_times(follow, web, clips):
    parts = '#EXT-X-PART:DURATION=1,URI="a.ts"\n#EXT-X-PART:DURATION=1,URI="b.ts"\n'
    whole = "".join(f"{parts}#EXTINF:2,\n{n}.ts\n" for n in range(2))
    playlist = f"#EXTM3U\n#EXT-X-PROGRAM-DATE-TIME:{ON_AIR.isoformat()}\n{whole}{parts}"
    web.pages = {"/a.m3u8": playlist, "/0.ts": clips[0], "/1.ts": clips[1]}
    assert [each.at for each in follow(video=f"{web.url}/a.m3u8").messages()] == [after(0), after(2)]


@pytest.mark.parametrize(
    "tag",
    [
        "#EXT-X-TARGETDURATION:2.000",
        "#EXT-X-VERSION:3.0",
        "#EXT-X-BITRATE:1500.5",
        '#EXT-X-DATERANGE:ID="break",DURATION="30"',
        "#EXT-X-PROGRAM-DATE-TIME:01/03/2026 20:00",
        "#EXT-X-PROGRAM-DATE-TIME:2026-03-01T20:00:00",
        "#EXT-X-PROGRAM-DATE-TIME:1970-01-01T03:12:00Z",
    ],
)
def test_an_oddly_written_tag_costs_no_segment_and_sets_no_time(follow, web, clips, tag):
    web.pages = {"/a.m3u8": f"#EXTM3U\n{tag}\n#EXTINF:2,\n0.ts\n", "/0.ts": clips[0]}
    before = datetime.now(UTC)
    [message] = follow(video=f"{web.url}/a.m3u8").messages()
    assert before <= message.at + timedelta(seconds=2) <= datetime.now(UTC)


def test_segments_before_the_first_date_are_counted_back_from_it(follow, web, clips):
    channel = Channel(web)
    for n in range(3):
        channel.publish(clips[n], 2, after(4) if n == 2 else None)
    assert [each.at for each in follow(video=channel.url).messages()] == [after(0), after(2), after(4)]


def test_listed_segments_that_have_expired_do_not_keep_the_feed_from_the_rest(follow, web, clips):
    channel = Channel(web, window=6)
    for n in range(6):
        channel.publish(Answer(status=404) if n < 3 else clips[n], 2, after(2 * n))
    assert [each.at for each in follow(video=channel.url).messages()] == [after(6), after(8), after(10)]


def test_a_variant_that_stays_down_gives_way_to_its_backup(follow, web, clips):
    main, backup = Channel(web, "main"), Channel(web, "backup")
    web.pages["/tv.m3u8"] = "#EXTM3U\n" + "".join(
        f"#EXT-X-STREAM-INF:BANDWIDTH=9,RESOLUTION=64x36\n{each.url}\n" for each in (main, backup)
    )
    main.publish(clips[0], 2, after(0))
    for n in range(2):
        backup.publish(clips[n], 2, after(2 * n))
    follower = follow(video=f"{web.url}/tv.m3u8")
    assert [each.at for each in follower.messages()] == [after(0)]
    main.is_down = True
    for _ in range(3):
        with pytest.raises(FeedError, match="503"):
            follower.look()
    assert [each.at for each in follower.messages()] == [after(2)]


def test_a_variant_of_no_stated_size_is_not_taken_for_the_smallest(follow, web, clips):
    Channel(web).publish(clips[0], 2)
    web.pages["/tv.m3u8"] = (
        "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=64000\nsound.m3u8\n"
        "#EXT-X-STREAM-INF:BANDWIDTH=5000000,RESOLUTION=1920x1080\nlive/index.m3u8\n"
    )
    assert len(follow(video=f"{web.url}/tv.m3u8").look()) == 1
