import pytest
from pydantic import ValidationError

from schemas.feeds import FeedSettings
from schemas.values import explain


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"video": "rtsp://admin:hunter2/x@camera.test/live"}, "%2F"),
        ({"video": "/films/hunter2.mp4"}, "use `folder`"),
        ({"video": "rtsp://camera.test/hunter2\nlive"}, "line break"),
        ({"rss": "ftp://me:hunter2@news.test"}, "must start with https"),
        ({"mastodon": "social.test"}, "must start with https"),
        ({"rss": "https://news.test", "folder": "inbox"}, "only one of"),
        ({"rss": "https://news.test", "tag": "vape"}, "tag needs mastodon"),
    ],
)
def test_a_wrong_feed_is_explained_without_its_address(settings, fault):
    with pytest.raises(ValidationError) as refusal:
        FeedSettings(**settings)
    assert fault in explain(refusal.value)
    assert "hunter2" not in explain(refusal.value)


def test_printed_settings_hide_addresses_and_tokens():
    settings = FeedSettings(mastodon="https://me:hunter2@social.test", token="hunter2")
    assert "hunter2" not in f"{settings!r} {settings.model_dump_json()}"
