"""What the audit trail costs, on generated records: `verify`, an item's history, storage and sealing."""

import argparse
import random
import resource
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path
from uuid import UUID

import psycopg

from benchmarks.archive import SEGMENT_S, SINCE, generate, scratch_archive
from schemas.messages import Message, Post, Segment
from stream.audit.sealing import seal
from stream.audit.verification import Verification
from stream.store.archive import Archive
from stream.store.database import become_owner
from stream.store.queries import queries_beside
from stream.store.querying import auditor_url
from stream.store.recording import record
from stream.workbench import Workbench
from workers.analysis.analyst import Analyst

SQL = queries_beside(__file__)

WORDS = "the new issue is out today and our readers love these summer recipes from town"

Figures = Iterator[tuple[str, str]]


def on_a_large_archive(detections: int, segment_s: int) -> Figures:
    with scratch_archive() as archive:
        generate(archive, detections, segment_s=segment_s, logged=True)
        seal(archive)
        with archive.database.connection() as connection:
            become_owner(connection)
            connection.execute("ANALYZE")
            [(everything, log)] = connection.execute(SQL["bytes"])
            items = [item for (item,) in connection.execute(SQL["some_items"])]
        hours = detections / 3600
        yield "Stored per hour of video, without embeddings and media", f"{everything / hours / 1e3:,.0f} kB"
        yield "Of that, the log", f"{log / hours / 1e3:,.0f} kB"

        with auditor_url(archive.settings) as url, psycopg.connect(url, autocommit=True) as auditor:
            times = [timed(partial(history, auditor, item)) for item in items]
        yield f"One item's history, slowest of {len(items)}", f"{max(times) * 1e3:.1f} ms"

        before, verification = peak_mb(), Verification(archive, media=False)
        start = time.perf_counter()
        assert not list(verification.faults())
        rate = verification.detections / (time.perf_counter() - start)
        yield f"`verify --skip-media`, {verification.detections:,} detections", f"{rate:,.0f} a second"
        yield "Peak memory before and after it", f"{before:.0f} and {peak_mb():.0f} MB"


def share_of_the_log(make: Callable[[Archive, int], Message], count: int) -> float:
    """Of the time to analyse, record and seal. The same answers are recorded with the log and without."""
    with scratch_archive() as archive, closing(Analyst(archive.settings.models)) as analyst:
        bench = Workbench(archive.settings, archive.identifier, archive.media, analyst)
        warm_up, *arrivals = (part for n in range(count + 1) for part in bench.take_apart(make(archive, n)))
        list(bench.analyse([warm_up]))
        start = time.perf_counter()
        portions = list(bench.analyse(arrivals))
        analysing = time.perf_counter() - start

        def store(target: Archive, sealing: bool) -> None:
            for answers in portions:
                with target.database.connection() as transaction:
                    record(transaction, answers)
                if sealing:
                    seal(target)

        with_log = timed(lambda: store(archive, sealing=True))
    with scratch_archive() as bare:
        with bare.database.connection() as connection:
            become_owner(connection)
            connection.execute(SQL["remove_log"])
        without = timed(lambda: store(bare, sealing=False))
    return (with_log - without) / (analysing + with_log)


def history(auditor: psycopg.Connection, item: UUID) -> None:
    for query in SQL["history"].strip().splitlines():
        auditor.execute(query, [item]).fetchall()


def generated_post(_: Archive, number: int) -> Post:
    return Post(
        feed="social", text=" ".join(random.Random(number).choices(WORDS.split(), k=25)), row=number + 1
    )


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detections", type=int, default=10_000_000)
    parser.add_argument("--segment-s", type=int, default=SEGMENT_S, help="seconds in each generated segment")
    parser.add_argument("--posts", type=int, default=1_000, help="for the log's cost, with the real models")
    parser.add_argument("--video", type=Path, help="a short clip: also the log's cost on 30 airings of it")
    call = parser.parse_args()

    def airing(archive: Archive, number: int) -> Segment:
        return Segment(feed="tv", at=SINCE + timedelta(hours=number), media=archive.media.put(call.video))

    print("| Measure | Result |\n|---|---|")
    for name, figure in on_a_large_archive(call.detections, call.segment_s) if call.detections else ():
        print(f"| {name} | {figure} |", flush=True)
    if call.posts:
        print(f"| The log's share of time, posts | {share_of_the_log(generated_post, call.posts):.1%} |")
    if call.video:
        print(f"| The log's share of time, video | {share_of_the_log(airing, 30):.1%} |")


if __name__ == "__main__":
    main()
