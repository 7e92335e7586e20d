"""The log's share of the time that it takes to analyse and record, with the real models."""

import argparse
import random
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from timeit import timeit

from benchmarks.archive import SINCE, scratch_archive
from schemas.messages import Message, Post, Segment
from stream.audit.sealing import seal
from stream.store.archive import Archive
from stream.store.database import become_owner
from stream.store.recording import record
from stream.workbench import Workbench
from workers.analysis.analyst import Analyst

WORDS = "the new issue is out today and our readers love these summer recipes from town"
REMOVE_LOG = "DROP FUNCTION state.await_seal, record.skip_erased CASCADE"


def share_of_the_log(make: Callable[[Archive, int], Message], count: int) -> float:
    """The same answers are recorded with the log and without."""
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

        with_log = timeit(lambda: store(archive, sealing=True), number=1)
    with scratch_archive() as bare:
        with bare.database.connection() as connection:
            become_owner(connection)
            connection.execute(REMOVE_LOG)
        without = timeit(lambda: store(bare, sealing=False), number=1)
    return (with_log - without) / (analysing + with_log)


def generated_post(_: Archive, number: int) -> Post:
    return Post(
        feed="social", text=" ".join(random.Random(number).choices(WORDS.split(), k=25)), row=number + 1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=1_000)
    parser.add_argument("--video", type=Path, help="a short clip, which airs 30 times")
    call = parser.parse_args()

    def airing(archive: Archive, number: int) -> Segment:
        return Segment(feed="tv", at=SINCE + timedelta(hours=number), media=archive.media.put(call.video))

    print("| Work | The log's share of time |\n|---|---|")
    if call.posts:
        print(f"| Posts | {share_of_the_log(generated_post, call.posts):.1%} |", flush=True)
    if call.video:
        print(f"| Video | {share_of_the_log(airing, 30):.1%} |")


if __name__ == "__main__":
    main()
