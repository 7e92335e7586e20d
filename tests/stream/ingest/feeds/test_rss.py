"""Against documents written from RSS 2.0, Media RSS, Atom (RFC 4287) and its paging (RFC 5005)."""

from datetime import UTC, datetime

import pytest

from stream.ingest.feeds.source import FeedError
from tests import samples
from tests.publishers import Answer

LOOPBACK = ["127.0.0.1"]


def rss(*items, head=""):
    entries = "".join(f"<item>{item}</item>" for item in items)
    media = 'xmlns:media="http://search.yahoo.com/mrss/"'
    return f'<rss version="2.0" {media}><channel><title>News</title>{head}{entries}</channel></rss>'


def atom(*numbers, older=None):
    link = f'<link rel="next" href="{older}"/>' if older else ""
    entries = "".join(f"<entry><id>urn:post:{n}</id><title>{n}</title></entry>" for n in numbers)
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{link}{entries}</feed>'


def test_an_item_gives_its_words_author_time_and_pictures(follow, web, png):
    web.pages = {
        "/a.png": png(1),
        "/b.png": png(2),
        "/c.png": png(3),
        "/feed": rss(
            f"""<guid isPermaLink="false">7</guid><title>Café &amp; more</title><link>/posts/7</link>
            <author>Ada</author><pubDate>Sun, 01 Mar 2026 21:00:00 +0100</pubDate>
            <description><![CDATA[<p>One <b>bo</b>ld
            line</p><script>no()</script><p>Two &lt;3<img src="/c.png"></p>]]></description>
            <enclosure url="{web.url}/a.png" type="image/png" length="1"/>
            <enclosure url="{web.url}/talk.mp3" type="audio/mpeg" length="1"/>
            <media:content url="{web.url}/b.png" medium="image"/>"""
        ),
    }
    follower = follow(
        rss=web.url.replace("//", "//me:secret@") + "/feed?key=secret", private_networks=LOOPBACK
    )
    [post] = follower.messages()
    assert post.text == "Café & more\nOne bold line\nTwo <3"
    assert (post.source_id, post.author, post.at) == ("7", "Ada", datetime(2026, 3, 1, 20, tzinfo=UTC))
    assert [follower.content(picture) for picture in post.pictures] == [png(1), png(2), png(3)]
    assert (post.source, post.meta) == (f"{web.url}/posts/7", {})
    assert "secret" not in f"{post} {follower.marks}"


def test_links_in_a_post_reach_no_private_address_or_file_not_even_the_feeds_own_host(
    follow, web, png, tmp_path
):
    web.pages["/private.png"] = png()
    links = [f"{web.url}/private.png", (tmp_path / "picture.png").as_uri()]
    web.pages["/feed"] = rss(
        "<title>Look</title>" + "".join(f'<media:content url="{each}"/>' for each in links)
    )
    [post] = follow(rss=f"{web.url}/feed").messages()
    assert (post.text, post.pictures) == ("Look", ())
    assert "1: it leads to a private address" in post.meta["unread_attachments"]
    assert [request.path for request in web.requests] == ["/feed"]


def test_a_video_is_a_segment_that_names_its_post(follow, web, tmp_path):
    web.pages["/a.mp4"] = samples.write_video(tmp_path / "a.mp4", seconds=1, rate=5).read_bytes()
    web.pages["/feed"] = rss(f'<title>Watch</title><enclosure url="{web.url}/a.mp4" type="video/mp4"/>')
    post, video = (each.item for each in follow(rss=f"{web.url}/feed", private_networks=LOOPBACK).look())
    assert (video.kind, video.message.post) == ("segment", post.id)


def test_a_failing_picture_is_tried_again_and_a_lost_one_costs_only_itself(follow, web, png):
    answers = [png(), Answer(status=503)]
    web.pages = {"/flaky": lambda _: answers.pop(), "/page": "<html>Not found</html>"}
    links = "".join(f'<media:content url="{web.url}/{name}"/>' for name in ("flaky", "gone", "page"))
    web.pages["/feed"] = rss(f"<title>Look</title>{links}")
    follower = follow(rss=f"{web.url}/feed", private_networks=LOOPBACK)
    with pytest.raises(FeedError, match="503"):
        follower.look()
    [post] = follower.messages()
    assert len(post.pictures) == 1
    assert post.meta["unread_attachments"].startswith(
        "2: the server answered 404 Not Found; 3: it is not a picture"
    )


def test_older_pages_are_read_back_to_the_last_known_entry_even_across_a_kill(follow, web):
    web.pages = {"/feed": atom(2, 1, older="/history"), "/history": atom(0)}
    follower = follow(rss=f"{web.url}/feed")
    assert [post.text for post in follower.messages()] == ["1", "2"]
    web.pages |= {
        "/feed": atom(7, 6, older="2"),
        "/2": atom(5, 4, older="3"),
        "/3": atom(3, 2, older="history"),
    }
    assert follower.step().arrivals[0].item.message.text == "3"
    follower.restart()
    assert [post.text for post in follower.messages()] == ["4", "5", "6", "7"]
    assert "/history" not in [request.path for request in web.requests]


def test_a_broken_older_page_is_asked_with_the_password_and_keeps_no_new_entry_out(follow, web):
    web.pages["/feed"] = atom(1)
    follower = follow(rss=web.url.replace("//", "//me:secret@") + "/feed")
    follower.look()
    web.pages |= {"/feed": atom(9, older="2"), "/2": Answer(status=500)}
    for _ in range(2):
        with pytest.raises(FeedError, match="500"):
            follower.look()
    assert [post.text for post in follower.messages()] == ["9"]
    assert all(request.headers["Authorization"] for request in web.requests)


def test_an_unchanged_feed_is_asked_conditionally_and_no_sooner_than_its_ttl(follow, web):
    fresh = Answer(
        rss("<title>One</title>", "<title>Two</title>", head="<ttl>60</ttl>"), headers={"ETag": '"1"'}
    )
    web.pages["/feed"] = lambda asked: (
        Answer(status=304) if asked.headers["If-None-Match"] == '"1"' else fresh
    )
    follower = follow(rss=f"{web.url}/feed")
    assert [len(follower.look()) for _ in range(2)] == [2, 0]
    assert (web.requests[-1].headers["If-None-Match"], follower.hauls[-1].rest_s) == ('"1"', 3600)


def test_a_feed_in_an_old_encoding_keeps_its_letters(follow, web):
    document = '<?xml version="1.0" encoding="ISO-8859-2"?>' + rss("<title>Dohányzó nők</title>")
    web.pages["/feed"] = Answer(document.encode("iso-8859-2"), headers={"Content-Type": "text/xml"})
    assert [post.text for post in follow(rss=f"{web.url}/feed").messages()] == ["Dohányzó nők"]


def test_half_an_emoji_costs_only_itself(follow, web):
    web.pages["/"] = rss("<title>Cut &#55357; &#x1F6AC; &#99999999999;</title>")
    assert [post.text for post in follow(rss=web.url).messages()] == ["Cut \ufffd 🚬 \ufffd"]


def test_a_document_opens_no_local_file(follow, web, tmp_path):
    (file := tmp_path / "private.xml").write_text(rss("<title>private</title>"), "utf-8")
    entity = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{file.as_uri()}">]>'
    web.pages = {"/name": str(file), "/entity": entity + rss("<title>a &x;</title>")}
    with pytest.raises(FeedError, match="not RSS or Atom"):
        follow(rss=f"{web.url}/name").look()
    assert "private" not in follow(rss=f"{web.url}/entity").messages()[0].text


def test_an_entry_is_the_same_wherever_the_feed_redirects_to(follow, web):
    follower, posts = follow(rss=f"{web.url}/feed"), []
    for mirror in ("/a/feed", "/b/feed"):
        moved = Answer(status=302, headers={"Location": mirror})
        web.pages = {"/feed": moved, mirror: rss("<guid>7</guid><title>One</title>")}
        posts += follower.messages()
    assert [post.source_id for post in posts] == ["7"]


def test_a_video_in_several_sizes_is_fetched_once_also_by_relative_links(follow, web):
    def videos(*names):
        return "".join(f'<media:content url="{name}" type="video/mp4"/>' for name in names)

    groups = "".join(f"<media:group>{videos(f'{film}720', f'{film}360')}</media:group>" for film in "ab")
    web.pages["/feed"] = rss(f'<enclosure url="a360" type="video/mp4"/>{groups}{videos("c", "d")}')
    follow(rss=f"{web.url}/feed", private_networks=LOOPBACK).look()
    assert [request.path for request in web.requests] == ["/feed", "/a720", "/b720", "/c", "/d"]


def test_an_emoji_written_as_a_picture_is_text_and_a_tracking_pixel_is_nothing(follow, web):
    shown = 'Time for a <img src="e.png" alt="🚬" class="wp-smiley"><img src="t.gif" width="1" height="1">'
    web.pages["/"] = rss(f"<description><![CDATA[{shown}]]></description>")
    [post] = follow(rss=web.url).messages()
    assert (post.text, post.meta) == ("Time for a 🚬", {})


def test_a_title_that_is_the_whole_post_counts_once(follow, web):
    web.pages["/"] = rss("<title>One more cigar</title><description>One more cigar</description>")
    assert [post.text for post in follow(rss=web.url).messages()] == ["One more cigar"]


@pytest.mark.parametrize("time", ["22:00:00 CEST", "16:00:00 EDT", "20:00:00 GMT", "22:00:00 +0200"])
def test_a_time_is_read_in_the_zone_that_it_names(follow, web, time):
    web.pages["/"] = rss(f"<title>One</title><pubDate>Wed, 01 Jul 2026 {time}</pubDate>")
    assert [post.at for post in follow(rss=web.url).messages()] == [datetime(2026, 7, 1, 20, tzinfo=UTC)]
