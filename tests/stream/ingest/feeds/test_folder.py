import os
from datetime import UTC, datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

import pytest

from schemas.errors import UsageError
from stream.ingest.feeds import folder as folder_module
from stream.ingest.feeds.names import NamePattern
from stream.ingest.feeds.source import FeedError


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


def names(arrivals):
    return [arrival.item.origin.source for arrival in arrivals]


def test_each_file_is_read_once_across_restarts_and_again_when_it_changes(follow, inbox):
    (inbox / "deep").mkdir()
    (inbox / "deep/a.txt").write_text("one")
    follower = follow(folder=inbox, settle_s=0)
    assert names(follower.look()) == ["a.txt"]
    (inbox / "b.txt").write_text("two")
    follower.restart()
    assert names(follower.look()) == ["b.txt"]
    (inbox / "b.txt").write_text("three")
    (inbox / "deep/a.txt").unlink()
    assert [message.text for message in follower.messages()] == ["three"]
    assert len(follower.marks) == 1


def test_hidden_and_partial_files_are_ignored_until_they_are_renamed(follow, inbox):
    hidden = (".a.txt.Xy12", "~$b.xlsx", "Thumbs.db", ".git/f.txt", "mediawatch.toml")
    for name in (*hidden, "c.txt.part", "d.CRDOWNLOAD", "e.tmp"):
        (inbox / name).parent.mkdir(exist_ok=True)
        (inbox / name).write_text("words")
    follower = follow(folder=inbox, settle_s=0)
    assert follower.look() == []
    (inbox / "c.txt.part").rename(inbox / "c.txt")
    assert names(follower.look()) == ["c.txt"]


def test_a_file_is_read_only_once_it_has_stopped_growing(follow, inbox, monkeypatch):
    follower = follow(folder=inbox)
    for now, text in [(0, "a"), (8, "ab"), (16, None), (19, None)]:
        monkeypatch.setattr(folder_module.time, "monotonic", lambda now=now: now)
        if text:
            (inbox / "a.txt").write_text(text)
            os.utime(inbox / "a.txt", (0, 0))
        assert [message.text for message in follower.messages()] == (["ab"] if now == 19 else [])


def test_a_file_is_left_alone_while_its_writer_stalls(follow, inbox):
    follower = follow(folder=inbox, settle_s=0)
    with (inbox / "a.txt").open("w") as writer:
        print("half", file=writer, flush=True)
        assert follower.look() == []
    assert names(follower.look()) == ["a.txt"]


def test_the_pattern_gives_title_and_date_and_a_mended_one_recovers_the_misfits(follow, inbox, png):
    (inbox / "Vogue Italia_2026-03.png").write_bytes(png(1))
    (inbox / "Elle_2026-04-15.PNG").write_bytes(png(2))
    follower = follow(folder=inbox, settle_s=0, pattern="{title}_{date:%Y-%m}")
    misfit, fit = follower.look()
    assert (fit.item.origin.title, fit.item.origin.at) == ("Vogue Italia", datetime(2026, 3, 1, tzinfo=UTC))
    assert "does not fit the pattern" in misfit.rejection.reason
    mended = follow(folder=inbox, settle_s=0, pattern="{title}_{date:%Y-%m}*")
    mended.marks = follower.marks
    assert [message.title for message in mended.messages()] == ["Elle"]


def test_a_tables_columns_are_named_in_the_settings(follow, inbox):
    (inbox / "a.csv").write_text("body,when\nHello,2026-03-01 21:00\n")
    follower = follow(
        folder=inbox, settle_s=0, text_column="body", time_column="when", time_zone="Europe/Rome"
    )
    assert [(m.text, m.at) for m in follower.messages()] == [("Hello", datetime(2026, 3, 1, 20, tzinfo=UTC))]


def test_a_link_out_of_the_folder_and_a_pipe_are_rejected_unread(follow, inbox, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    (inbox / "link.txt").symlink_to(tmp_path / "private.txt")
    os.mkfifo(inbox / "pipe")
    assert [bool(each.rejection) for each in follow(folder=inbox, settle_s=0).look()] == [True, True]


def test_a_missing_folder_is_an_error_and_forgets_nothing(follow, inbox):
    (inbox / "a.txt").write_text("one")
    follower = follow(folder=inbox, settle_s=0)
    follower.look()
    away = inbox.rename(inbox.with_name("away"))
    with pytest.raises(FeedError, match="No such file"):
        follower.look()
    away.rename(inbox)
    assert follower.look() == []


def test_a_file_that_would_fill_the_disk_waits_and_holds_up_no_other(follow, inbox, monkeypatch):
    (inbox / "a.txt").write_text("long " * 100)
    (inbox / "b.txt").write_text("short")
    monkeypatch.setattr(folder_module, "lack_of_room", lambda _, size: "no room" if size > 99 else None)
    follower = follow(folder=inbox, settle_s=0)
    with pytest.raises(FeedError, match="does not fit"):
        follower.look()
    assert names(arrival for haul in follower.hauls for arrival in haul.arrivals) == ["b.txt"]
    monkeypatch.undo()
    assert names(follower.look()) == ["a.txt"]


def test_the_home_inside_the_folder_is_not_read(follow, tmp_path):
    assert follow(folder=tmp_path, settle_s=0).look() == []


@pytest.mark.parametrize(
    ("pattern", "name", "title", "at"),
    [
        ("{title}_{date}", "Der_Spiegel_2026-03-07.pdf", "Der_Spiegel", "2026-03-06T23:00Z"),
        ("{title}/{date:%B %Y}*", "old/Elle/March 2026 p1.jpg", "Elle", "2026-02-28T23:00Z"),
        ("rai1-{date:%Y%m%d-%H%M%S}.ts", "RAI1-20260701-201500.TS", None, "2026-07-01T18:15Z"),
        ("{date:%Y-%m-%dT%H%M%z} {title}", "2026-03-01T2015+0500 News.mp4", "News", "2026-03-01T15:15Z"),
    ],
)
def test_names_are_read_by_their_pattern(pattern, name, title, at):
    found = NamePattern(pattern, ZoneInfo("Europe/Rome")).read(PurePosixPath(name))
    assert found == (title, datetime.fromisoformat(at))


@pytest.mark.parametrize("pattern", ["{name}", "{title}{title}", "{date:%d}", "{date:%Y%H}", "{title}_%Y"])
def test_a_pattern_that_would_misread_is_a_wrong_setting(pattern):
    with pytest.raises(UsageError, match="pattern"):
        NamePattern(pattern, None)


def test_a_file_that_cannot_be_looked_at_is_named_and_holds_up_no_other(follow, inbox, monkeypatch):
    for name in ("a.txt", "b.txt"):
        (inbox / name).write_text(name, encoding="utf-8")
    real = os.lstat

    def lstat(path, **options):
        if str(path).endswith("/a.txt"):
            raise PermissionError(13, "Permission denied")
        return real(path, **options)

    monkeypatch.setattr(os, "lstat", lstat)
    follower = follow(folder=inbox, settle_s=0)
    with pytest.raises(FeedError, match=r"a\.txt: Permission denied"):
        follower.look()
    assert names(arrival for haul in follower.hauls for arrival in haul.arrivals) == ["b.txt"]
