"""What `up` takes: time and memory at ten times the input, memory with all models loaded, and idle CPU.

python -m benchmarks.footprint DATA [--idle-seconds 60] [--scale 1]
"""

import time
from pathlib import Path

import typer

from benchmarks.compare import ours
from benchmarks.compare.rounds import PeakMemory, descendants, used_megabytes
from benchmarks.compare.workloads import USUAL, first_quarters, fresh_copies
from tests import samples

SETTLING_SECONDS = 30


def main(data: Path, idle_seconds: float = 60, scale: float = 1) -> None:
    """DATA is the folder of public data."""
    inputs = {name: work.files(name, data.resolve(), scale) for name, work in USUAL.items()}
    with ours.installation() as site:
        # With an advert to show, the webcam agent loads its models.
        site.call("panel", "add", samples.write_video(site.folder / "advert.mp4", seconds=1, rate=5))
        with ours.running(site) as up:
            print(f"At the start: {used_megabytes():.0f} MB\n")
            print("| Work | Size | Seconds | Peak MB |\n|---|---|---|---|")
            for name, files in inputs.items():
                up.run(files, rounds=0)
                for times in (1, 10):
                    copies = list(fresh_copies([*first_quarters(1, files)] * times, site.folder))
                    with PeakMemory() as memory:
                        rate, verdicts = up.run_once(copies)
                    size = len(verdicts)
                    print(f"| {name} | {size} | {size / rate:.1f} | {memory.megabytes:.0f} |", flush=True)
            print(f"\nAfter that: {used_megabytes():.0f} MB")
            for kind in ("scan", "post"):  # With OCR, these need every model that their agents have.
                site.call("run", "--as", kind, *first_quarters(1, inputs["pages"])[:16])
            print(f"With OCR, and pictures in posts: {used_megabytes():.0f} MB")
            time.sleep(SETTLING_SECONDS)
            before = processor_seconds()
            time.sleep(idle_seconds)
            print(f"Idle: {(processor_seconds() - before) / idle_seconds:.1%} of a core")


def processor_seconds() -> float:
    """Of all that this process has started, with their children that have ended."""
    return sum(sum(process.cpu_times()[:4]) for process in descendants())


if __name__ == "__main__":
    typer.run(main)
