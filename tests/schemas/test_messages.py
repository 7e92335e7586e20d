import base64
import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.errors import UnreadableError
from schemas.messages import MESSAGES, Piece, Post, parse

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def test_half_an_emoji_and_nul_become_text_that_postgres_can_hold():
    post = parse("post", b'{"feed": "f", "text": "a\\u0000b\\ud83d", "meta": {"k\\u0000": "\\udc00"}}')
    assert post.text == "a\ufffdb\ufffd"
    assert post.meta == {"k\ufffd": "\ufffd"}


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
def test_inline_media_is_read_in_either_base64_alphabet(encode):
    data = bytes(range(256))
    scan = parse("scan", json.dumps({"feed": "f", "media": {"data": encode(data).decode()}}).encode())
    assert scan.media.data == data


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"media": {"path": "/etc/hostname"}}, "media"),
        ({"media": {"sha256": "../../id.key"}}, "sha256"),
        ({"url": "http://localhost/scan.png"}, "url"),
        ({"version": 2}, "version"),
        ({"at": "2026-03-01T20:00:00"}, "timezone"),
        ({"at": "0001-01-01T00:00:00+14:00"}, "at"),
        ({"kind": "post"}, "kind"),
    ],
)
def test_an_invalid_message_is_refused_with_its_cause(fields, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse("scan", json.dumps({"feed": "f", "media": {"sha256": "0" * 64}} | fields).encode())


@pytest.mark.parametrize("value", [b"", b"\xff\xfe\xfd", b"{", b"[" * 100_000])
def test_a_value_that_is_not_json_is_refused(value):
    with pytest.raises(UnreadableError, match="not JSON"):
        parse("post", value)


def test_a_refusal_does_not_quote_the_content():
    with pytest.raises(UnreadableError) as refusal:
        parse("post", b'{"feed": "f", "text": ["private words"]}')
    assert "private" not in str(refusal.value)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.dictionaries(st.sampled_from(list(Post.model_fields)), json_values, max_size=3))
def test_any_json_is_either_refused_or_survives_a_round_trip(fields):
    try:
        post = parse("post", json.dumps({"feed": "f", "text": "t"} | fields).encode())
    except UnreadableError:
        return
    assert parse("post", post.model_dump_json().encode()) == post


@pytest.mark.parametrize(("duration_s", "total"), [(0.2, 1), (60.006, 1), (61.5, 2), (14_400, 240)])
def test_pieces_cover_a_video_once(duration_s, total):
    assert Piece(number=0, duration_s=duration_s).total == total
    pieces = [Piece(number=number, duration_s=duration_s) for number in range(total)]
    assert (pieces[0].start_s, pieces[-1].end_s) == (0, None)
    assert all(first.end_s == second.start_s for first, second in pairwise(pieces))


@pytest.mark.parametrize("kind", MESSAGES)
def test_each_kind_has_a_versioned_json_schema(kind):
    assert '"version"' in json.dumps(MESSAGES[kind].model_json_schema())
