import pytest

from schemas.errors import UsageError
from schemas.settings import load_settings


@pytest.fixture
def settings_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "mediawatch.toml"


def test_a_variable_overrides_one_value_and_leaves_the_rest(settings_file, monkeypatch):
    settings_file.write_text('[models]\nthreads = 1\nbackend = "torch"\n[feeds.Vogue]\nocr = "all"')
    monkeypatch.setenv("MEDIAWATCH_MODELS__THREADS", "2")
    settings = load_settings()
    assert (settings.models.threads, settings.models.backend) == (2, "torch")
    assert (settings.feed("Vogue").ocr, settings.feed("another").ocr) == ("all", "adverts")


def test_a_variable_reaches_a_feed_whose_name_it_cannot_spell(settings_file, monkeypatch):
    settings_file.write_text('[feeds.Channel-1]\ntitle = "News"')
    monkeypatch.setenv("MEDIAWATCH_FEEDS__CHANNEL_1__VIDEO", "rtsp://camera.test/live")
    feeds = load_settings().feeds
    assert [(name, feed.title, feed.source) for name, feed in feeds.items()] == [
        ("Channel-1", "News", "video")
    ]


def test_a_file_saved_by_notepad_is_read(settings_file):
    settings_file.write_bytes(b"\xef\xbb\xbfpartitions = 9\r\n")
    assert load_settings().partitions == 9


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"partitons = 3", "partitons"),
        (b'[feeds.tv]\nocr = "some"', r"feeds\.tv\.ocr"),
        (b"partitions = ", "line 1|end of document"),
        ("partitions = 3".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_mistake_is_named(settings_file, content, cause):
    settings_file.write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        load_settings()


def test_a_named_file_must_exist(monkeypatch):
    monkeypatch.setenv("MEDIAWATCH_SETTINGS", "missing.toml")
    with pytest.raises(UsageError, match=r"missing\.toml"):
        load_settings()
