"""Generate one large archive, and measure its size, a quarter's report, an item's history and `verify`."""

import argparse
import resource
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from statistics import median
from uuid import UUID

import psycopg

from benchmarks.archive import QUARTER_S, Feed, generate, scratch_archive
from stream.audit.verification import Verification
from stream.reports.forms import FORMS
from stream.reports.gathering import gather
from stream.reports.period import read_period
from stream.store.archive import Archive
from stream.store.database import become_owner
from stream.store.queries import queries_beside
from stream.store.querying import auditor_url

SQL = queries_beside(__file__)

QUARTER = read_period("2026-Q1", "2026-Q1", "Europe/Rome")
RUNS = 3
SEGMENT_S = 60

Figures = Iterator[tuple[str, str]]


def generating(archive: Archive, detections: int, segment_s: int) -> Figures:
    posts, pages = detections // 1_000, detections // 2_000
    feeds = [
        Feed(f"tv-{channel}", "segment", min(QUARTER_S, detections - done) // segment_s, segment_s)
        for channel, done in enumerate(range(0, detections, QUARTER_S), 1)
    ]
    feeds += [
        Feed("social", "post", posts, QUARTER_S / max(posts, 1)),
        Feed("magazines", "scan", pages, QUARTER_S / max(pages, 1)),
    ]
    fill = partial(generate, archive, feeds, logged=True)
    made = f"{detections:,} seconds in {segment_s} s segments, {posts:,} posts and {pages:,} pages"
    yield f"Generating and sealing {made}", f"{timed(fill):.0f} s"
    with archive.database.connection() as transaction:
        become_owner(transaction)
        [(everything, log)] = transaction.execute(SQL["bytes"])
    hours = detections / 3600
    yield (
        "All that, for each hour of video, without embeddings and media",
        f"{everything / hours / 1e3:,.0f} kB",
    )
    yield "Of that, the log", f"{log / hours / 1e3:,.0f} kB"


def reporting(archive: Archive) -> Figures:
    def write(feeds: list[str], form: str) -> None:
        FORMS[form].render(gather(archive.database, QUARTER, feeds))

    for feeds, form in [*((["tv-1"], form) for form in FORMS), ([], "html")]:
        seconds = median(timed(partial(write, feeds, form)) for _ in range(RUNS))
        yield (
            f"A quarter's report for {''.join(feeds) or 'all feeds'} as {form}, median of {RUNS}",
            f"{seconds:.2f} s",
        )


def looking_up(archive: Archive) -> Figures:
    def history(item: UUID) -> None:
        for query in SQL["history"].strip().splitlines():
            auditor.execute(query, [item]).fetchall()

    with archive.database.connection() as transaction:
        items = [item for (item,) in transaction.execute(SQL["some_items"])]
    with auditor_url(archive.settings) as url, psycopg.connect(url, autocommit=True) as auditor:
        slowest = max(timed(partial(history, item)) for item in items)
    yield f"One item's history, slowest of {len(items)}", f"{slowest * 1e3:.1f} ms"


def verifying(archive: Archive) -> Figures:
    before, verification, faults = peak_mb(), Verification(archive, media=False), list[str]()
    seconds = timed(lambda: faults.extend(verification.faults()))
    assert not faults
    yield "`verify --skip-media`", f"{verification.detections / seconds:,.0f} detections a second"
    yield "Peak memory before and after it", f"{before:.0f} and {peak_mb():.0f} MB"


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detections", type=int, default=10_000_000, help="seconds of video")
    parser.add_argument("--segment-s", type=int, default=SEGMENT_S, help="seconds in each generated segment")
    call = parser.parse_args()
    print("| Measure | Result |\n|---|---|")
    with scratch_archive() as archive:
        steps = (
            generating(archive, call.detections, call.segment_s),
            verifying(archive),
            reporting(archive),
            looking_up(archive),
        )
        for name, figure in chain(*steps):
            print(f"| {name} | {figure} |", flush=True)


if __name__ == "__main__":
    main()
