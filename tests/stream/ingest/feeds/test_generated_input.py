"""What a server writes well is read back, and nothing that it writes fails a feed without a reason."""

import html
import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath
from urllib.parse import quote

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import UnreadableError, UsageError
from stream.ingest.feeds.discreet import without_secrets
from stream.ingest.feeds.markup import read_html
from stream.ingest.feeds.names import NamePattern
from stream.ingest.feeds.playlists import read_playlist
from stream.ingest.feeds.source import FeedError
from stream.ingest.feeds.web import LONGEST_WAIT_S, RefusedError, Reply, Web, wait_asked
from tests.generated import damaged, json_values, jumbles

URL = httpx.URL("https://tv.test/live/index.m3u8")
ON_AIR = datetime(2026, 3, 1, 20, tzinfo=UTC)
WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)

PLAYLIST = """#EXTM3U
#EXT-X-TARGETDURATION:6
#EXT-X-MEDIA-SEQUENCE:7
#EXT-X-KEY:METHOD=AES-128,URI="key",IV=0x1f
#EXT-X-MAP:URI="head.mp4",BYTERANGE="9@0"
#EXT-X-PROGRAM-DATE-TIME:2026-03-01T20:00:00Z
#EXTINF:6.0,
#EXT-X-BYTERANGE:100@9
http://cdn.test:80/7.m4s
"""
VARIANTS = '#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=9,RESOLUTION=64x36,CODECS="avc1"\nlow.m3u8\n'
RSS = """<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"><channel><ttl>5</ttl><item>
<title>Hi</title><link>http://news.test/1</link><pubDate>Sun, 01 Mar 2026 20:00:00 GMT</pubDate>
<description>&lt;img src="a.png"&gt; &#233;</description><media:content url="b.png"/>
</item></channel></rss>"""
STATUS = {"id": "1", "uri": "u", "created_at": "2026-03-01T20:00:00Z", "account": {"acct": "ada"}}


@pytest.fixture
def serve(monkeypatch):
    """Answers the first request with a text, and refuses the rest: a generated link is never opened."""
    bodies = []

    def get(*_, **__):
        if not bodies:
            raise RefusedError("it is not served")
        return Reply(URL, 200, httpx.Headers(), bodies.pop().encode())

    monkeypatch.setattr(Web, "get", get)
    return bodies.append


@given(
    st.integers(0, 2**64 - 9), st.lists(st.tuples(st.integers(1, 10_000), st.integers(1, 10**6)), max_size=8)
)
def test_a_playlists_numbers_times_and_bytes_follow_one_another(first, segments):
    lines = ["#EXTM3U", f"#EXT-X-MEDIA-SEQUENCE:{first}", f"#EXT-X-PROGRAM-DATE-TIME:{ON_AIR.isoformat()}"]
    expected, at, offset = [], ON_AIR, 0
    for number, (ms, size) in enumerate(segments, first):
        lines += [f"#EXTINF:{ms / 1000},", f"#EXT-X-BYTERANGE:{size}", "all.ts"]
        expected.append((number, at, range(offset, offset + size)))
        at, offset = at + timedelta(milliseconds=ms), offset + size
    entries = read_playlist("\r\n".join(lines).encode(), URL, dated=True).entries
    assert [(entry.number, entry.at, entry.resources[0].span) for entry in entries] == expected


@given(st.sampled_from([PLAYLIST, VARIANTS]).flatmap(lambda text: damaged(text, *'\n:,="@x[', "#EXT-X-GAP")))
def test_a_damaged_playlist_can_be_fetched_or_names_its_fault(text):
    with suppress(FeedError):
        playlist = read_playlist(text.encode(), URL, dated=True)
        assert playlist.target_s > 0
        assert all(isinstance(each.height + each.bandwidth, int) for each in playlist.variants)
        for resource in (resource for entry in playlist.entries for resource in entry.resources):
            assert all(isinstance(each.url, httpx.URL) for each in (resource, resource.key or resource))
            assert resource.span is None or 0 <= resource.span.start < resource.span.stop


@given(damaged(RSS, *'<>&"/[', "<![CDATA[", "&#xd800;", "&#99999999999;", "<item>", "</item>"))
def test_a_damaged_rss_feed_gives_posts_or_names_its_fault(follow, serve, text):
    serve(text)
    with suppress(FeedError):
        assert all(arrival.item.kind == "post" for arrival in follow(rss=str(URL)).look())


@given(
    st.dictionaries(st.sampled_from([*STATUS, "url", "content", "poll", "media_attachments"]), json_values)
)
def test_any_status_is_one_post_or_the_timeline_is_refused(follow, serve, changes):
    serve(json.dumps([STATUS | changes]))
    with suppress(FeedError):
        assert len(follow(mastodon="https://social.test").look()) == (changes.get("id") != "")


@given(st.lists(WORDS, max_size=5), st.sampled_from(["<p>{}</p>", "{}<br>", "<li> <b>{}</b>\n</li>"]))
def test_html_gives_back_the_words_that_it_shows(lines, form):
    assert read_html("".join(form.format(html.escape(line)) for line in lines)) == ("\n".join(lines), [])


@given(
    jumbles(
        *"<>/&'",
        "<p>",
        "</p>",
        "<br>",
        "<script>",
        "<table>",
        "<td>",
        "<img src",
        "<video>",
        "<frameset>",
        "&#0;",
    )
)
def test_any_html_gives_text_that_postgres_can_hold(markup):
    assert b"\0" not in read_html(markup)[0].encode()


@given(
    WORDS.filter(lambda title: "/" not in title),
    st.dates(ON_AIR.date()),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%Y%m%d"]),
)
def test_a_files_name_gives_back_its_title_and_date(title, day, form):
    found = NamePattern(f"{{title}}_{{date:{form}}}", None).read(PurePosixPath(f"{title}_{day:{form}}.pdf"))
    assert (found[0], found[1].date()) == (title, day)


@given(
    jumbles("{title}", "{date}", "{date:%Y", "%m", "%H", "%z", *"{}*/(_", most=5),
    jumbles("2026-03-01", *"_/."),
)
def test_any_pattern_reads_a_name_or_says_why_not(pattern, name):
    with suppress(UsageError, UnreadableError):
        title, _ = NamePattern(pattern, None).read(PurePosixPath(f"{name}x.pdf"))
        assert (title is None) == ("{title}" not in pattern)


@given(
    jumbles("Sun, 01 Mar 2026 20:02:00 GMT", "2026-03-01T20:05Z", most=2),
    jumbles("Sun, 01 Mar 2026 20:00:00 GMT", most=2),
)
def test_any_wish_to_be_left_alone_is_a_bounded_wait(until, now):
    assert 0 <= wait_asked(httpx.Headers({"Retry-After": until, "Date": now}, "utf-8")) <= LONGEST_WAIT_S


@given(
    WORDS, st.sampled_from(["Cannot open '{address}'.", "Bad login {password} here", "admin:{spelt}@camera"])
)
def test_no_complaint_repeats_a_password(word, complaint):
    password = f"Q{word}Z"
    address = f"rtsp://admin:{(spelt := quote(password, safe=''))}@camera/live"
    cleaned = without_secrets(complaint.format(address=address, password=password, spelt=spelt), address)
    assert not {"Q", "Z"} & {*cleaned}
