"""How long a quarter's report takes, in an archive of generated records."""

import argparse
import time
from statistics import median

from benchmarks.archive import generate, scratch_archive
from stream.reports.forms import FORMS
from stream.reports.gathering import gather
from stream.reports.period import read_period
from stream.store.database import Database

QUARTER = read_period("2026-Q1", "2026-Q1", "Europe/Rome")
RUNS = 5


def seconds(database: Database, feeds: list[str], form: str) -> float:
    """From the first query to the finished file."""
    started = time.perf_counter()
    FORMS[form].render(gather(database, QUARTER, feeds))
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--detections", type=int, default=10_000_000, help="seconds of video")
    size = parser.parse_args().detections
    with scratch_archive() as archive:
        generate(archive, size, posts=size // 200, pages=size // 1_000)
        print(f"{size:,} seconds of video, {size // 200:,} posts and {size // 1_000:,} pages.")
        print(f"Median of {RUNS} runs.\n")
        print("| Feed |", " | ".join(f"{form}, s" for form in FORMS), "|\n|---" + "|---" * len(FORMS) + "|")
        for feeds in (["tv-1"], ["magazines"], ["social"], []):
            times = (median(seconds(archive.database, feeds, form) for _ in range(RUNS)) for form in FORMS)
            print(
                f"| {', '.join(feeds) or 'all'} |",
                " | ".join(f"{each:.2f}" for each in times),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main()
