"""How long the console's pages and searches take on a large generated archive, over HTTP.

Half of the items are posts, three tenths six-second segments and a fifth pages. Each segment and page has a
generated embedding. Words are encoded by the real model.
"""

import re
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Annotated

import httpx
import psycopg
import typer
from tenacity import retry, stop_after_delay, wait_fixed

from benchmarks.archive import generate, scratch_archive
from stream.cli.printing import print_table
from stream.console import address, serve, tokens
from stream.search.index import update_index
from stream.store.archive import Archive
from stream.store.database import database_url
from stream.store.queries import queries_beside
from stream.supervisor import Supervisor
from stream.system import open_system

SQL = queries_beside(__file__)

WORDS = ("a glass of beer", "una sigaretta accesa", "Frau am Herd", "roulette", "piros autó", "海滩上的孩子")
PAGES = {
    "overview, 30 days": "/",
    "overview, 52 weeks": "/?period=year",
    "item: video": "/items/{segment}",
    "item: page": "/items/{scan}",
    "item: post": "/items/{post}",
    "latest items": "/search",
    "latest flagged in a feed": "/search?feed=magazines&flagged=sexism",
    "text, in every item": "/search?within=text&q=generated+text",
    "text, in one feed": "/search?within=text&q=generated&feed=social",
    "text, rare": "/search?within=text&q=abc{round}",
    "text, absent": "/search?within=text&q=cigarette",
    "words: pictures and text": "/search?q={words}",
    "words, one feed": "/search?within=pictures&q={words}&feed=magazines",
    "words, flagged as sexist": "/search?within=pictures&q={words}&flagged=sexism",
    "words, one week": "/search?within=pictures&q={words}&since=2026-01-05&until=2026-01-11",
    "words, a feed with no pictures": "/search?q={words}&feed=social",
    "like a picture": "/search?like={scan}",
    "try a detector": "/detectors/draft?q={words}",
    "accounts": "/accounts",
}
QUEUES = {
    "review: answer and next": "/review",
    "review: incidents": "/review?task=smoking",
    "review: random samples": "/review?only_samples=1",
}


def fill(archive: Archive, items: int) -> None:
    with database_url(archive.settings) as url, psycopg.connect(url, autocommit=True) as owner:
        drops, makes = zip(*owner.execute(SQL["postponed"]), strict=True)
        for query in drops:
            owner.execute(query)
        generate(archive, items * 3 // 10 * 6, posts=items // 2, pages=items // 5, segment_s=6)
        for query in (SQL["pool"], SQL["embeddings"], *makes, "VACUUM ANALYZE"):
            owner.execute(query)
    update_index(archive.settings)


def measure(archive: Archive, rounds: int) -> list[list[str]]:
    """The first round loads the text model and warms the caches, and is not counted."""
    with archive.database.connection() as transaction:
        token = tokens.create(transaction, f"benchmark {time.time()}", "admin")
        examples: dict[str, object] = dict(transaction.execute(SQL["examples"]).fetchall())
    settings, headers = archive.settings, {"Authorization": f"Bearer {token}"}
    with (
        open_system(settings),
        closing(Supervisor()) as supervisor,
        httpx.Client(base_url=address(settings), headers=headers, timeout=600, trust_env=False) as client,
    ):
        supervisor.add("console", partial(serve, settings))
        retry(wait=wait_fixed(0.5), stop=stop_after_delay(120))(client.get)("/health/ready")

        def get(path: str, turn: int = 0) -> str:
            filled = path.format(words=WORDS[turn % len(WORDS)], round=turn, **examples)
            return client.get(filled).raise_for_status().text

        def answering(path: str) -> Callable[[int], None]:
            page = get(path)

            def answer(_: int) -> None:
                nonlocal page
                [question] = re.findall(r'name="question" value="([^"]+)"', page)
                assert client.post(path, data={"question": question, "answer": "yes"}).is_redirect
                page = get(path)

            return answer

        rows = [_row(name, partial(get, path), rounds) for name, path in PAGES.items()]
        return rows + [_row(name, answering(path), rounds) for name, path in QUEUES.items()]


def _row(name: str, request: Callable[[int], object], rounds: int) -> list[str]:
    times = []
    for turn in range(rounds + 1):
        started = time.perf_counter()
        request(turn)
        times.append(1000 * (time.perf_counter() - started))
    return [name, f"{statistics.median(times[1:]):.0f}", f"{max(times[1:]):.0f}"]


def main(
    items: Annotated[int, typer.Option(min=10_000)] = 1_000_000,
    rounds: Annotated[int, typer.Option(min=1)] = 10,
) -> None:
    with scratch_archive() as archive:
        fill(archive, items)
        print_table([f"{items:,} items", "median ms", "slowest ms"], measure(archive, rounds))


if __name__ == "__main__":
    typer.run(main)
