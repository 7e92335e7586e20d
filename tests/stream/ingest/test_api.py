import base64
import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from kafka.errors import KafkaTimeoutError

from tests import samples, web

pytestmark = pytest.mark.services

ITEMS = "SELECT count(*) FROM audit.items"


def test_a_file_is_on_record_when_the_answer_comes_and_counts_once(site, system):
    client = web.client(system, "sender")
    pdf = samples.write_pages(site.folder / "m.pdf", [samples.picture(n) for n in range(2)]).read_bytes()
    query = {
        "name": "../../m.pdf",
        "feed": "f",
        "title": "Elle",
        "at": "2026-03-01T20:00Z",
        "meta": ["a=b=c"],
    }
    first, again = (client.post("/api/files", params=query, content=pdf) for _ in range(2))
    assert (first.status_code, first.json()) == (202, again.json())
    assert site.sql("SELECT item::text, source, title, aired_at, meta FROM audit.items ORDER BY part") == [
        (each["item"], "m.pdf", "Elle", datetime(2026, 3, 1, 20, tzinfo=UTC), {"a": "b=c"})
        for each in first.json()["items"]
    ]
    assert {json.loads(value)["page"] for value in site.topic("scans")} == {1, 2}
    assert not list((site.settings.home / "spool/uploads").iterdir())

    table = client.post("/api/files?name=a.csv&text_column=body", content="id,body\n1,Hi\n2,Ho\n").json()
    assert [(each["kind"], each["part"]) for each in table["items"]] == [("post", 1), ("post", 2)]
    [empty] = client.post("/api/files", content=b"").json()["items"]
    assert (empty["status"], "empty" in empty["reason"]) == ("rejected", True)


def test_posts_are_durable_even_while_kafka_is_away(site, system, monkeypatch):
    def refuse(_):
        raise KafkaTimeoutError

    monkeypatch.setattr(system.producer, "send", refuse)
    picture = samples.write_picture(site.folder / "a.png").read_bytes()
    posts = [
        {"text": "Cut \ud83d", "author": "Ada", "pictures": [{"data": base64.b64encode(picture).decode()}]},
        {"text": "Same"},
        {"text": "Same"},
    ]
    answer = web.client(system, "sender").post("/api/posts", content=json.dumps(posts))
    assert (answer.status_code, site.value(ITEMS), site.value("SELECT count(*) FROM state.outbox")) == (
        202,
        3,
        3,
    )
    digest = site.value("SELECT media[1] FROM audit.items WHERE author = 'Ada'")
    assert next(site.settings.home.glob(f"media/*/{digest}")).read_bytes() == picture


def test_a_wrong_request_is_told_why_and_accepts_nothing(site, system):
    client = web.client(system, "sender")
    full = system.settings.audit.model_copy(update={"reserve_gb": 10**9})
    crowded = web.client(replace(system, settings=system.settings.model_copy(update={"audit": full})))
    for answer, status, words in [
        (web.client(system, None).post("/api/posts", json={"text": "Hi"}), 401, "token"),
        (web.client(system, "auditor").post("/api/files", content="Hi"), 403, "role"),
        (client.post("/api/posts", json=[{"text": "Hi"}, {"txt": "Ho"}]), 422, "1.text"),
        (client.post("/api/posts", json={"text": "Hi", "attempt": 2}), 422, "attempt"),
        (client.post("/api/posts", content="[" * 100_000), 422, "not JSON"),
        (client.post("/api/posts", content=bytes(33 * 2**20)), 413, ""),
        (client.post("/api/files?at=2026-03-01T20:00", content="Hi"), 422, "time zone"),
        (client.post("/api/files?kind=webcam", content="Hi"), 422, "kind"),
        (client.post("/api/files", files={"file": b"Hi"}), 415, "--data-binary"),
        (crowded.post("/api/files", content="Hi"), 507, "disk"),
        (crowded.post("/api/posts", json={"text": "Hi"}), 507, "disk"),
    ]:
        assert (answer.status_code, words in answer.text) == (status, True), answer.text
    assert site.value(ITEMS) == 0


def test_openapi_describes_both_routes_with_every_schema_that_it_names(system):
    answer = web.client(system, "sender").get("/api/openapi.json")
    description = answer.json()
    assert {*description["paths"]} == {"/api/files", "/api/posts"}
    assert all(
        path["post"]["security"] and path["post"]["requestBody"] for path in description["paths"].values()
    )
    named = {piece.partition('"')[0] for piece in answer.text.split("#/components/schemas/")[1:]}
    assert {"SentPost", "Accepted"} <= named <= description["components"]["schemas"].keys()
