import base64
import json
import signal

import pytest

from stream.kafka.topics import lag
from tests import samples
from tests.sites import eventually

pytestmark = [pytest.mark.services, pytest.mark.models]

FINISHED = "SELECT count(*) FROM audit.items WHERE status <> 'pending'"


def caught_up(system):
    return not any(lag(system.broker, system.settings).values())


def test_each_item_ends_as_one_row_through_kills_and_resending(site, system):
    rows = [json.dumps({"text": f"Post {n}"}) if n % 100 else '{"text": cut' for n in range(1, 2001)]
    (site.folder / "posts.jsonl").write_text("\n".join(rows))
    values = [
        json.dumps({"feed": "outside", "text": f"Note {n}"}) if n % 10 else f"junk {n}" for n in range(1000)
    ]

    def send_everything():
        system.producer.send(("posts", str(n), value) for n, value in enumerate(values))
        site.call("send", "posts.jsonl", status=1)

    send_everything()
    for _ in range(3):
        before = site.value(FINISHED)
        agent = site.start("agent", "post")
        eventually(lambda before=before: site.value(FINISHED) > before)
        agent.send_signal(signal.SIGKILL)
        assert site.value(FINISHED) < 3000, "the kill must come in the middle of the work"
    site.start("agent", "post")
    eventually(lambda: caught_up(system))

    books = "SELECT feed, status, count(*) FROM audit.items GROUP BY 1, 2 ORDER BY 1, 2"
    expected = [("files", "rejected", 20), ("files", "scored", 1980), ("outside", "scored", 900)]
    assert site.sql(books) == [*expected, ("unknown", "rejected", 100)]
    answers = "SELECT count(*), count(DISTINCT item) FROM audit.detections WHERE task = 'sexism'"
    assert site.sql(answers) == [(2880, 2880)]
    rejected = {str(item) for (item,) in site.sql("SELECT item FROM audit.items WHERE status = 'rejected'")}
    assert {json.loads(notice)["item"] for notice in site.topic("rejected")} == rejected

    everything = "SELECT (SELECT count(*) FROM record.analyses), (SELECT count(*) FROM record.detections)"
    once = site.sql(books), site.sql(everything)
    send_everything()
    eventually(lambda: caught_up(system))
    assert (site.sql(books), site.sql(everything)) == once


def test_an_outside_producer_can_send_a_whole_magazine_and_bad_files_hold_up_nothing(site, system):
    magazine = samples.write_pages(site.folder / "m.pdf", [samples.picture(seed) for seed in range(3)])
    media = [
        {"sha256": "0" * 64},
        {"data": base64.b64encode(b"no picture").decode()},
        {"data": base64.b64encode(magazine.read_bytes()).decode()},
    ]
    system.producer.send(
        ("scans", "one partition", json.dumps({"feed": "f", "media": each})) for each in media
    )
    site.start("agent", "scan")
    eventually(lambda: site.value(FINISHED) == 5)
    assert site.sql("SELECT part FROM audit.items WHERE status = 'scored' ORDER BY 1") == [(1,), (2,), (3,)]
    assert site.value("SELECT count(*) FROM audit.items WHERE reason LIKE '%not in the media store%'") == 1


def test_messages_name_no_path(site):
    samples.write_picture(site.folder / "page.png")
    site.call("send", site.folder / "page.png")
    [value] = site.topic("scans")
    assert str(site.folder).encode() not in value
    assert list(site.settings.home.glob(f"media/*/{json.loads(value)['media']['sha256']}"))
