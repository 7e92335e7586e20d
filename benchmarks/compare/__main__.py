"""Seconds of video, pages without OCR and posts a second, in steady state, for each contestant in turn.

python -m benchmarks.compare DATA [--work NAME... | --full] [--only CONTESTANT...]

DATA is the folder of public data. The first run makes the inputs and exports, and caches them.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from operator import eq
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.compare import ours
from benchmarks.compare.limits import limits
from benchmarks.compare.peers import race
from benchmarks.compare.rounds import PeakMemory, Round
from benchmarks.compare.runtimes import PLAIN, RUNTIMES
from benchmarks.compare.workloads import USUAL, WORKLOADS, first_quarters
from workers.analysis.child import Child
from workers.cores import usable_cores

STREAMED = ("run", "http")
CONTESTANTS = [*RUNTIMES, "analyze", *STREAMED, "limits"]


class Entry(NamedTuple):
    rounds: list[Round]
    megabytes: float

    @property
    def rate(self) -> float:
        return median(each.rate for each in self.rounds)


def in_own_process(function: Callable, *arguments: object):
    child = Child()
    try:
        return child.call(function, *arguments)
    finally:
        child.kill()


def print_rows(work: str, entries: dict[str, Entry]) -> None:
    plain, analyze = entries.get(PLAIN), entries.get("analyze")
    peer = max((entries[name].rate for name in entries.keys() & RUNTIMES.keys() - {PLAIN}), default=None)
    for name, entry in entries.items():
        rates = [each.rate for each in entry.rounds]
        cells = [
            f"{entry.rate:.1f}",
            f"{min(rates):.1f}–{max(rates):.1f}",
            f"{entry.rate / plain.rate:.1f}×" if plain else "",
            f"{entry.rate / peer:.2f}×" if peer else "",
            f"{entry.rate / analyze.rate:.0%}" if analyze and name in STREAMED else "",
            f"{entry.megabytes:.0f}",
            f"{mean(map(eq, entry.rounds[0].verdicts, plain.rounds[0].verdicts)):.1%}" if plain else "",
        ]
        print(f"| {work} | {name} | {' | '.join(cells)} |")


def print_limits(work: str, files: Sequence[Path], analyze: Entry | None) -> None:
    rates = in_own_process(limits, WORKLOADS[work].kind, first_quarters(2, files))
    reached = f"; `analyze` reaches {analyze.rate / min(rates.values()):.0%} of that" if analyze else ""
    print(f"\nLimits of {work}: " + ", ".join(f"{name} {rate:.0f}" for name, rate in rates.items()) + reached)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", nargs="+", choices=WORKLOADS, default=list(USUAL))
    parser.add_argument("--full", action="store_true", help="every kind of work but the hour of video")
    parser.add_argument("--only", nargs="+", choices=CONTESTANTS, default=CONTESTANTS)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of a round")
    call = parser.parse_args()
    names = [name for name in WORKLOADS if name != "video-hour"] if call.full else call.work
    inputs = {name: WORKLOADS[name].files(name, call.data.resolve(), call.scale) for name in names}
    entries: dict[str, dict[str, Entry]] = defaultdict(dict)

    def enter(work: str, name: str, contest: Callable[[Sequence[Path], int], list[Round]]) -> None:
        if name in call.only:
            with PeakMemory() as memory:
                rounds = contest(inputs[work], call.rounds)
            if rounds:  # A workload that fits in one batch cannot be timed from what `analyze` prints.
                entries[work][name] = Entry(rounds, memory.megabytes)
                print(f"{work}, {name}: {entries[work][name].rate:.1f}", file=sys.stderr)

    with ours.installation() as site:
        for work in names:
            for name in RUNTIMES:
                enter(work, name, partial(in_own_process, race, name, WORKLOADS[work].kind))
            enter(work, "analyze", partial(ours.analyze, site))
        if set(STREAMED) & set(call.only):
            with ours.running(site) as up:
                for work in names:
                    enter(work, "run", up.run)
                    enter(work, "http", up.http)

    print(f"{usable_cores()} cores, median of {call.rounds} rounds\n")
    print("| Work | Contestant | A second | Spread | Against Plain | Against the fastest peer ", end="")
    print("| Against `analyze` | Peak MB | Verdicts as Plain's |\n" + "|---" * 9 + "|")
    for work in names:
        print_rows(work, entries[work])
    for work in names if "limits" in call.only else []:
        print_limits(work, inputs[work], entries[work].get("analyze"))


if __name__ == "__main__":
    main()
