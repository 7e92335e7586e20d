"""How long the console's pages and searches take on a large simulated archive, over HTTP."""

import re
import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Annotated

import httpx
import typer
from tenacity import retry, stop_after_delay, wait_fixed

from benchmarks.archive import archive_in, drop_archive, scratch_archive
from benchmarks.simulated_archive import fill
from stream.cli.printing import print_table
from stream.console import address, serve, tokens
from stream.store.archive import Archive
from stream.store.queries import queries_beside
from stream.store.status import feed_counts
from stream.supervisor import Supervisor
from stream.system import open_system

SQL = queries_beside(__file__)

WORDS = {
    "words": ("a glass of beer", "un perro", "Frau am Strand", "football", "piros autó", "海滩上的孩子"),
    "common": ("the", "and", "with", "people", "love", "today"),
    "middling": ("coffee", "market", "street", "doctor", "summer", "wine"),
    "rare": ("cigarette", "nicotine", "roulette", "vodka", "lottery", "sexism"),
    "short": ("bp", "l%26m", "🚬", "zq", "tv", "50%25"),
    "chinese": ("一七", "七与", "丕东", "丣个", "吸烟", "香烟"),
}
PAGES = {
    "overview, 30 days": "/",
    "overview, 52 weeks": "/?period=year",
    "item: video": "/items/{segment}",
    "item: page": "/items/{scan}",
    "item: post": "/items/{post}",
    "accounts": "/accounts",
    "try a detector": "/detectors/draft?q={words}",
    "review": "/review",
    "review: incidents of a feed": "/review?task=smoking&feed=tv-2",
    "review: random samples": "/review?only_samples=1",
    "latest": "/search",
    "latest, page 40": "/search?page=40",
    "latest, rejected": "/search?rejected=1",
    "text, middling": "/search?within=text&q={middling}",
    "text, rare": "/search?within=text&q={rare}",
    "text, absent": "/search?within=text&q={rare}ness",
    "text, two words": "/search?within=text&q={common}+{middling}",
    "text, three words": "/search?within=text&q=something+{common}+{rare}",
    "text, a phrase": '/search?within=text&q="{common}+{middling}"',
    "text, short words and signs": "/search?within=text&q={short}",
    "text, Chinese": "/search?within=text&q={chinese}",
    "text, page 40": "/search?within=text&q={middling}&page=40",
    "text, common only in other feeds": "/search?within=text&q={common}&feed=chinese",
    "words, page 40": "/search?within=pictures&q={words}&page=40",
    "pictures and text": "/search?q={words}",
}
SEARCHES = {
    "latest": "/search?",
    "text": "/search?within=text&q={common}",
    "words": "/search?within=pictures&q={words}",
    "like a frame": "/search?like={segment}",
}
FILTERS = {
    "all": "",
    "a large feed": "feed=magazines",
    "a small feed": "feed=posters",
    "posts": "kind=post",
    "an early week": "since={week}&until={week_end}",
    "one day": "since={week}&until={week}",
    "flagged as smoking": "flagged=smoking",
    "flagged as sexist": "flagged=sexism",
    "early adverts": "flagged=advert&until={week_end}",
    "nothing passes": "kind=post&flagged=advert&since={week}",
}
"""Each of the searches is made with each of these."""


def addresses(archive: Archive, rounds: int) -> dict[str, list[str]]:
    """Each round asks for something else."""
    with archive.database.connection() as connection:
        choices = WORDS | dict(connection.execute(SQL["examples"], [rounds]).fetchall())
        week = feed_counts(connection)[0].last_received_at.date() - timedelta(days=80)
    turns = [
        {name: values[turn % len(values)] for name, values in choices.items()}
        | {"week": week + timedelta(days=turn), "week_end": week + timedelta(days=turn + 6)}
        for turn in range(rounds)
    ]
    paths = PAGES | {
        f"{search}: {name}": f"{path}&{fields}"
        for search, path in SEARCHES.items()
        for name, fields in FILTERS.items()
    }
    return {name: [path.format(**turn) for turn in turns] for name, path in paths.items()}


@contextmanager
def console(archive: Archive) -> Iterator[httpx.Client]:
    with archive.database.connection() as transaction:
        token = tokens.create(transaction, f"benchmark {time.time()}", "admin")
    settings, headers = archive.settings, {"Authorization": f"Bearer {token}"}
    with (
        open_system(settings),
        closing(Supervisor()) as supervisor,
        httpx.Client(base_url=address(settings), headers=headers, timeout=600, trust_env=False) as client,
    ):
        supervisor.add("console", partial(serve, settings))
        retry(wait=wait_fixed(0.5), stop=stop_after_delay(120))(client.get)("/health/ready")
        yield client


def timings(client: httpx.Client, asked: dict[str, list[str]]) -> list[list[str]]:
    def milliseconds(path: str) -> float:
        """A review counts with its answer."""
        started = time.perf_counter()
        page = client.get(path).raise_for_status().text
        for question in re.findall(r'name="question" value="([^"]+)"', page):
            assert client.post(path, data={"question": question, "answer": "yes"}).is_redirect
        return 1000 * (time.perf_counter() - started)

    for _ in range(2):  # The first pass loads the text model and the system's file cache.
        times = {name: list(map(milliseconds, paths)) for name, paths in asked.items()}
    return [[name, f"{statistics.median(each):.0f}", f"{max(each):.0f}"] for name, each in times.items()]


def recalls(client: httpx.Client, asked: dict[str, list[str]]) -> Iterator[list[object]]:
    """How many of the hits on the first page of an exact search the quick one finds."""

    def hits(path: str) -> set[str]:
        return set(re.findall('<a href="/items/([^"]+)', client.get(path).raise_for_status().text))

    for name, paths in asked.items():
        if name.startswith(("words", "like")):
            pairs = [(hits(path), hits(f"{path}&exact=1")) for path in paths]
            yield [
                name,
                sum(len(quick & exact) for quick, exact in pairs),
                sum(len(exact) for _, exact in pairs),
            ]


def main(
    items: Annotated[int, typer.Option(min=10_000)] = 1_000_000,
    rounds: Annotated[int, typer.Option(min=1)] = 6,
    keep: Annotated[Path | None, typer.Option(help="Fill an archive here once, and use it again.")] = None,
    drop: Annotated[Path | None, typer.Option(help="Only drop the database of this kept archive.")] = None,
    check: Annotated[bool, typer.Option(help="Hold picture searches against exact ones, untimed.")] = False,
) -> None:
    if drop:
        drop_archive(drop)
        return
    with archive_in(keep) if keep else scratch_archive() as archive:
        with archive.database.connection() as connection:
            held = sum(feed.received for feed in feed_counts(connection))
        if not held:
            fill(archive, items)
        title, asked = f"{held or items:,} items", addresses(archive, rounds)
        with console(archive) as client:
            if check:
                print_table([title, "found", "of"], recalls(client, asked))
            else:
                print_table([title, "median ms", "slowest ms"], timings(client, asked))


if __name__ == "__main__":
    typer.run(main)
