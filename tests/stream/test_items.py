import pytest

from schemas.messages import Inline, Piece, Post, Scan, Segment, Stored
from stream.items import Identifier, home_key

FILE = Inline(data=b"file")


def id_of(message, key=b"key"):
    return Identifier(key).item(message).id


@pytest.mark.parametrize(
    "other",
    [
        {"feed": "another"},
        {"at": "2026-03-01T00:00Z"},
        {"title": "Elle"},
        {"source_id": "7"},
        {"page": 2},
        {"media": Inline(data=b"other")},
    ],
)
def test_another_feed_content_or_place_is_another_item(other):
    assert id_of(Scan(**{"feed": "f", "media": FILE} | other)) != id_of(Scan(feed="f", media=FILE))


@pytest.mark.parametrize(
    "other",
    [
        {"source": "copy.mp4"},
        {"meta": {"note": "again"}},
        {"at": "2026-03-01T13:00+01:00"},
        {"media": Stored(sha256=FILE.sha256)},
        {"piece": Piece(number=3, duration_s=600)},
        {"attempt": 2},
    ],
)
def test_how_it_travels_does_not_change_the_item(other):
    fields = {"feed": "f", "media": FILE, "at": "2026-03-01T12:00Z"}
    assert id_of(Segment(**fields | other)) == id_of(Segment(**fields))


def test_two_people_posting_the_same_words_are_two_posts():
    posts = [{"author": "a"}, {"author": "b"}, {"row": 1}, {"row": 2}]
    assert len({id_of(Post(feed="f", text="hello", **fields)) for fields in posts}) == 4


def test_a_post_with_its_own_id_is_the_same_in_any_row():
    assert len({id_of(Post(feed="f", text="hello", source_id="7", row=row)) for row in (1, 2)}) == 1


def test_an_id_cannot_be_made_without_the_installations_key(tmp_path):
    post = Post(feed="f", text="erased words")
    assert id_of(post, home_key(tmp_path / "a")) == id_of(post, home_key(tmp_path / "a"))
    assert id_of(post, home_key(tmp_path / "a")) != id_of(post, home_key(tmp_path / "b"))
