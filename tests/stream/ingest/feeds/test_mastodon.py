"""Against a server written from Mastodon's documentation of timelines, paging and rate limits."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from stream.ingest.feeds.source import FeedError
from tests.publishers import Answer


class Timeline:
    def __init__(self, web, path="public", token=None):
        self.statuses, self.remaining, self._token = [], 300, token
        web.pages[f"/api/v1/timelines/{path}"] = self._answer

    def post(self, count=1, **fields):
        for _ in range(count):
            number = 95 + len(self.statuses)  # The ids pass from two digits to three.
            self.statuses.append(
                {
                    "id": str(number),
                    "uri": f"https://social.example/statuses/{number}",
                    "created_at": datetime.now(UTC).isoformat(),
                    "account": {"acct": "ada@social.example"},
                    "content": f"<p>{number}</p>",
                    "visibility": "public",
                }
                | fields
            )

    def _answer(self, request):
        if self._token and request.headers["Authorization"] != f"Bearer {self._token}":
            return Answer('{"error": "The access token is invalid"}', 401)
        self.remaining -= 1
        reset = datetime.now(UTC) + timedelta(minutes=5)
        limits = {"X-RateLimit-Remaining": max(0, self.remaining), "X-RateLimit-Reset": reset.isoformat()}
        if self.remaining < 0:
            return Answer('{"error": "Too many requests"}', 429, limits)
        limit = min(40, int(request.query.get("limit", 20)))
        if "min_id" in request.query:
            page = [each for each in self.statuses if int(each["id"]) > int(request.query["min_id"])][:limit]
        else:
            page = self.statuses[-limit:]
        return Answer(json.dumps(page[::-1]), headers=limits)


def test_a_long_absence_is_paged_through_with_no_gap_and_no_double(follow, web):
    timeline, follower = Timeline(web), follow(mastodon=web.url)
    assert follower.look() == []
    timeline.post(100)
    texts = [follower.step().arrivals[0].item.message.text for _ in range(7)]
    follower.restart()
    texts += [post.text for post in follower.messages()]
    assert texts == [str(number) for number in range(95, 195)]
    assert follower.look() == []


def test_a_timeline_that_was_hidden_starts_at_its_newest_posts_and_not_years_back(follow, web):
    timeline, follower = Timeline(web), follow(mastodon=web.url)
    assert follower.look() == []
    timeline.post(100, created_at="2020-03-01T20:00:00.000Z")
    assert [post.text for post in follower.messages()] == [str(number) for number in range(155, 195)]


def test_a_status_gives_its_warning_words_poll_and_pictures_and_the_token_stays_home(follow, web, png):
    web.pages["/a.png"] = png()
    Timeline(web, "tag/f%C3%BCst", token="sesame").post(
        spoiler_text="CW",
        content='<p>I like <a href="https://social.example/tags/x">#<span>füst</span></a><br>&amp; you?</p>',
        poll={"options": [{"title": "Yes"}, {"title": "No"}]},
        media_attachments=[{"type": "image", "url": f"{web.url}/a.png"}, {"type": "audio", "url": "x"}],
    )
    follower = follow(
        mastodon=f"{web.url}/", tag="#füst", local=True, token="sesame", private_networks=["127.0.0.1"]
    )
    [post] = follower.messages()
    assert (post.text, post.author) == ("CW\nI like #füst\n& you?\nYes\nNo", "ada@social.example")
    assert [follower.content(picture) for picture in post.pictures] == [png()]
    assert [(each.query.get("local"), each.headers["Authorization"]) for each in web.requests] == [
        ("true", "Bearer sesame"),
        (None, None),
    ]


def test_the_rate_limit_is_waited_out_before_it_is_broken_and_after(follow, web):
    timeline, follower = Timeline(web), follow(mastodon=web.url)
    timeline.remaining = 1
    follower.look()
    assert follower.hauls[-1].rest_s == pytest.approx(300, abs=5)
    with pytest.raises(FeedError, match="429") as refusal:
        follower.look()
    assert refusal.value.wait_s == pytest.approx(300, abs=5)


def test_a_server_that_wants_a_token_says_so(follow, web):
    Timeline(web, token="sesame")
    with pytest.raises(FeedError, match=r"401.*`token`"):
        follow(mastodon=web.url).look()


def test_a_broken_status_is_rejected_and_its_neighbours_arrive(follow, web):
    timeline = Timeline(web)
    timeline.post(content="cut \ud83d and \x00")
    timeline.post(created_at="yesterday")
    timeline.post(content="<![odd <p>markup")
    assert [bool(each.rejection) for each in follow(mastodon=web.url).look()] == [False, True, False]


def test_the_address_of_a_hashtags_page_is_told_from_the_servers(follow, web):
    Timeline(web)
    with pytest.raises(FeedError, match=r"404.*`tag`"):
        follow(mastodon=f"{web.url}/tags/vaping").look()
