"""Seconds from a command's start to its end, with warm caches and stopped services.

python -m benchmarks.starting PICTURE [--rounds 3]
"""

import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer

from tests.sites import Site


def main(picture: Path, rounds: int = 3) -> None:
    """PICTURE is scored with the default settings, so an advert is also read by OCR."""
    print("| Command | Median s | Worst s |\n|---|---|---|")
    with TemporaryDirectory() as folder, closing(Site(Path(folder))) as site:
        for command in ("--help", "analyze", "run"):
            seconds = []
            for number in range(1 + rounds):  # The first makes the database, and fills the caches.
                files = [] if command == "--help" else [picture.resolve(), "--feed", f"round-{number}"]
                started = time.perf_counter()
                site.call(command, *files)
                seconds.append(time.perf_counter() - started)
            print(f"| {command} | {median(seconds[1:]):.2f} | {max(seconds[1:]):.2f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
