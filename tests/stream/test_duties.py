import pytest

from schemas.errors import UsageError
from stream.cli.operating import up
from tests.receivers import SECRET

HOOK = "[alerts.receivers.desk]\nwebhook = '{}'\nsecret = '{}'"


@pytest.mark.parametrize(
    ("written", "setting"),
    [
        (HOOK.format("example.org/hunter2", SECRET), "alerts.receivers.desk.webhook"),
        (HOOK.format("https://example.org", "whsec_..."), "alerts.receivers.desk.secret"),
        (HOOK.format("https://example.org", f"hunter2! {SECRET}"), "alerts.receivers.desk.secret"),
        ("alerts.receivers.desk.apprise = 'nonsense://hunter2'", "alerts.receivers.desk.apprise"),
        ("feeds.scans = { folder = 'in', pattern = '{name}' }", "feeds.scans.pattern"),
        ("feeds.scans = { folder = 'in', encoding = 'ansi-x' }", "feeds.scans.encoding"),
        ("feeds.scans.folder = ''", "feeds.scans.folder"),
    ],
)
def test_a_wrong_setting_stops_up_before_anything_starts(tmp_path, monkeypatch, written, setting):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MEDIAWATCH_HOME", str(tmp_path / "home"))
    (tmp_path / "mediawatch.toml").write_text(written)
    with pytest.raises(UsageError, match=setting) as refusal:
        up()
    assert "hunter2" not in str(refusal.value)
    assert not (tmp_path / "home").exists()
