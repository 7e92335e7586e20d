import signal
import subprocess

import pytest

from stream.demo.feed import write_feed
from tests import samples
from tests.sites import Site, eventually

services = pytest.mark.services
models = pytest.mark.models


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("feed")
    write_feed(folder)
    samples.write_video(folder / "long.mp4", seconds=70, rate=5)
    (folder / "empty.mp4").touch()
    (folder / ".hidden.txt").write_text("Nobody reads this.", "utf-8")
    return folder


@pytest.fixture(scope="module")
def analysed(feed, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("analyze"))
    return site.lines("analyze", feed, status=1)


def without_ids(lines):
    return [line | {"item": None} for line in lines]


@models
def test_analyze_prints_a_line_for_each_page_post_and_video(analysed, feed):
    assert {line["kind"] for line in analysed} == {"scan", "post", "segment"}
    assert [line["source"] for line in analysed if line["status"] == "rejected"] == [f"{feed}/empty.mp4"]
    [long] = (line for line in analysed if line["source"].endswith("long.mp4"))
    assert [detection["start_s"] for detection in long["detections"]] == list(range(70))
    flagged = {each["task"] for line in analysed for each in line["detections"] if each["flagged"]}
    assert flagged == {"advert", "sexism", "smoking", "tobacco_term"}


@models
def test_a_score_does_not_depend_on_its_batch(analysed, own_site):
    scored = [line for line in analysed if line["status"] == "scored"]
    one_of_each_kind = {line["kind"]: line["source"] for line in scored}.values()
    for source in one_of_each_kind:
        together = [line for line in analysed if line["source"] == source]
        assert without_ids(own_site.lines("analyze", source)) == without_ids(together)


@models
@services
def test_run_from_stopped_services_agrees_with_analyze_and_sql(analysed, feed, own_site):
    streamed = own_site.lines("run", feed, status=1)
    assert without_ids(streamed) == without_ids(analysed)
    rows = own_site.lines("sql", "SELECT item, task, score, flagged, model FROM audit.detections")
    printed = [(line["item"], each["score"]) for line in streamed for each in line["detections"]]
    assert sorted((row["item"], row["score"]) for row in rows) == sorted(printed)
    [status] = own_site.lines("status")
    [books] = status["feeds"]
    assert (books["received"], books["rejected"], books["pending"]) == (len(streamed), 1, 0)
    assert status["agents"] == []


@models
@services
def test_ctrl_c_loses_nothing(site):
    (site.folder / "posts.csv").write_text("text\n" + "\n".join(f"Post {n}" for n in range(1000)), "utf-8")
    interrupted = site.start("run", "posts.csv", stdout=subprocess.DEVNULL)
    eventually(lambda: site.value("SELECT count(*) FROM audit.items WHERE status = 'scored'"))
    interrupted.send_signal(signal.SIGINT)
    assert interrupted.wait() == 130
    assert len(site.lines("run", "posts.csv")) == 1000
    assert site.value("SELECT count(*) FROM audit.detections WHERE task = 'sexism'") == 1000


@services
def test_what_is_known_travels_with_an_item_and_status_names_it_while_pending(site):
    samples.write_picture(site.folder / "page.png")
    options = ["--feed", "press", "--at", "2026-03-01T21:00+01:00", "--title", "Nők", "--meta", "issue=3=III"]
    [receipt] = site.lines("send", "page.png", *options)
    assert site.lines("sql", "SELECT feed, aired_at, title, meta, status FROM audit.items") == [
        {
            "feed": "press",
            "aired_at": "2026-03-01T20:00:00+00:00",
            "title": "Nők",
            "meta": {"issue": "3=III"},
            "status": "pending",
        }
    ]
    assert f"{receipt['item']} (page.png) has been pending" in site.call("status").stdout


@services
def test_sending_an_erased_item_says_that_it_is_not_taken(site):
    (site.folder / "post.txt").write_text("Forget this.", "utf-8")
    [receipt] = site.lines("send", "post.txt")
    site.call("erase", receipt["item"])
    [again] = site.lines("send", "post.txt", status=1)
    assert (again["status"], again["reason"]) == ("rejected", "it was erased, and is not taken again")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.pdf"], "missing.pdf: No such file"),
        ([".", "--at", "03/04/2026"], "day or its month"),
        ([".", "--meta", "novalue"], "KEY=VALUE"),
        ([".", "--time-zone", "Mars"], "time_zone"),
        (["."], "no files"),
    ],
)
def test_a_wrong_call_exits_with_2_and_names_the_cause(own_site, arguments, cause):
    assert cause in own_site.call("run", *arguments, status=2).stderr


def test_a_database_that_does_not_answer_exits_with_3_and_keeps_its_password(tmp_path):
    site = Site(tmp_path, database_url=f"postgresql://user:secret@/name?host={tmp_path}")
    errors = site.call("sql", "SELECT 1", status=3).stderr
    assert "Postgres failed" in errors
    assert "secret" not in errors
