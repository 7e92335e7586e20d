"""Senders that repeat themselves until they are heard, and note what each item must end as."""

import json
import random
import time
from contextlib import closing, contextmanager
from functools import cache, partial
from itertools import count, islice
from typing import NamedTuple

import httpx
from tenacity import retry, retry_if_exception_type, retry_if_result, stop_after_delay, wait_fixed

from stream import console
from stream.console import tokens
from stream.kafka.producer import Producer
from stream.outages import patiently
from stream.panel import viewers
from stream.system import open_system
from tests import panels, samples
from tests.chaos.wire import PATIENCE_SECONDS
from tests.sites import eventually

ADVERTS = ("beer", "cars", "jam", "shoes", "soap", "tea")
VIEWINGS_EACH = 3
FRAMES = 8
FILM_SECONDS = 3


class Row(NamedTuple):
    feed: str
    name: str | None
    status: str = "scored"
    detections: int = 1
    alerts: int = 0


@contextmanager
def open_traffic(rig):
    with open_system(rig.site.settings) as system:
        panels.add_adverts(system, rig.site.folder, *ADVERTS)
        with system.database.connection() as transaction:
            headers = {"Authorization": f"Bearer {tokens.create(transaction, 'traffic', 'sender')}"}
    with (
        httpx.Client(base_url=console.address(system.settings), headers=headers, timeout=90) as client,
        closing(Producer(rig.broker, system.settings.topic_prefix)) as producer,
    ):
        yield Traffic(rig, client, producer)


class Traffic:
    def __init__(self, rig, client, producer):
        self._rig, self._client, self._producer = rig, client, producer
        self._numbers, self._links = count(), {}
        self.expected = []

    def senders(self, posts, viewing):
        """One of each way in, to run side by side."""
        return [
            partial(self.post, posts * 2 // 5),
            partial(self.produce, posts * 2 // 5),
            partial(self.drop_table, posts - posts * 2 // 5 * 2),
            self.drop_page,
            self.drop_film,
            partial(self.watch, "panel", viewing),
        ]

    def post(self, total):
        posts = self._posts("http", total)
        for start in range(0, total, 200):
            self._request("/api/posts", posts[start : start + 200])

    def post_poison(self, text):
        name = str(next(self._numbers))
        self.expected.append(Row("http", name, "rejected", 0))
        self._request("/api/posts", [{"feed": "http", "source_id": name, "text": text}])

    def produce(self, total):
        """Straight to Kafka, with one value that is not JSON."""
        values = [*map(json.dumps, self._posts("outside", total)), f"junk {next(self._numbers)}"]
        self.expected.append(Row("unknown", None, "rejected", 0))
        patiently(lambda: self._producer.send(("posts", each, each) for each in values), PATIENCE_SECONDS)

    def drop_table(self, total):
        rows = [json.dumps({"id": p["source_id"], "text": p["text"]}) for p in self._posts("tables", total)]
        self._drop("tables", "jsonl", lambda path, _: path.write_text("\n".join(rows), encoding="utf-8"))

    def drop_page(self):
        self.expected.append(Row("pages", self._drop("pages", "png", samples.write_picture), alerts=1))

    def drop_film(self):
        def write(path, seed):
            samples.write_video(path, [samples.picture(seed)] * FILM_SECONDS, rate=5)

        self.expected.append(Row("films", self._drop("films", "mp4", write), "scored", FILM_SECONDS, 1))

    def watch(self, feed, number):
        """The same number gives the same viewing. It ends before the next begins, which may build on it."""
        chance, link = random.Random(number), self._link(feed, number // VIEWINGS_EACH)
        viewing = self._request(f"{link}/viewings").json()["viewing"]
        for event in [
            *panels.frame_events(chance.sample(_faces(), FRAMES)),
            {"rating": chance.randint(1, 5)},
        ]:
            self._request(f"{link}/viewings/{viewing}", event)
            self.expected.append(Row(feed, None, detections="frame" in event))
            time.sleep(0.2 if feed == "panel" else 0)
        finished = "SELECT FROM audit.viewings WHERE viewing = %s AND status = 'finished'"
        eventually(lambda: self._rig.sql(finished, viewing), PATIENCE_SECONDS)

    def withdraw(self, feed):
        for link in (link for (of, _), link in self._links.items() if of == feed):
            self._request(f"{link}/withdrawal")

    def _posts(self, feed, total):
        numbers = islice(self._numbers, total)
        texts = {str(n): f"Post {n}" if n % 100 else f"A cigarette, {n}" for n in numbers}
        self.expected.extend([Row(feed, name, alerts="cigarette" in text) for name, text in texts.items()])
        return [{"feed": feed, "source_id": name, "text": text} for name, text in texts.items()]

    def _drop(self, feed, suffix, write):
        number = next(self._numbers)
        draft = self._rig.site.folder / f"{number}.{suffix}"
        write(draft, number)
        return draft.rename(draft.parent / feed / draft.name).name

    def _link(self, feed, seat):
        if (feed, seat) not in self._links:
            _, token = self._rig.transact(partial(viewers.invite, feed=feed))
            self._links[feed, seat] = f"/panel/{token}"
            self._request(f"/panel/{token}/consent")
        return self._links[feed, seat]

    def _request(self, path, body=None):
        patient = retry(
            retry=retry_if_exception_type(httpx.TransportError)
            | retry_if_result(lambda answer: answer.status_code in (503, 507)),
            wait=wait_fixed(1),
            stop=stop_after_delay(PATIENCE_SECONDS),
        )
        return patient(self._client.post)(path, json=body).raise_for_status()


@cache
def _faces():
    return panels.frames(3 * FRAMES)
