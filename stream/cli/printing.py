"""Results and progress, for a person at a terminal."""

import heapq
import math
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from textwrap import shorten

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TaskID
from rich.table import Table
from rich.text import Text

from schemas.detections import Detection, Gap
from schemas.results import Result
from stream.wording import count_of

NOUNS = {"scan": "page", "post": "post", "segment": "video", "webcam": "recording"}
RANKED = 10

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


def plain(text: str) -> str:
    """Users' text must not steer the terminal."""
    return _CONTROLS.sub(" ", text)


@contextmanager
def progress_bars(*names: str) -> Iterator[list[Callable[[int, int], None]]]:
    """For each bar, a function of (done, total). Bars go to standard error, if that is a terminal."""
    console = Console(stderr=True, soft_wrap=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    ) as progress:

        def show(bar: TaskID, done: int, total: int) -> None:
            progress.update(bar, completed=done, total=total, visible=done < total)

        yield [partial(show, progress.add_task(name, total=None)) for name in names]


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(Text(plain(column)), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else plain(str(cell))) for cell in row))
    Console(width=None if sys.stdout.isatty() else 100_000).print(table)


def print_results(results: Iterable[Result], as_json: bool) -> int:
    """Print each as it comes, and return how many were rejected."""
    summary = _Summary()
    for result in results:
        summary.add(result)
        print(result.model_dump_json() if as_json else _line(result), flush=True)
    if not as_json:
        summary.print()
    return summary.rejected


class _Summary:
    def __init__(self) -> None:
        self.rejected = self._flagged = 0
        self._scored: Counter[str] = Counter()
        self._industries: Counter[str] = Counter()
        self._worst: list[tuple[float, Result]] = []

    def add(self, result: Result) -> None:
        if result.status == "rejected":
            self.rejected += 1
            return
        self._scored[result.kind] += 1
        adverts = (each for each in result.detections if each.flagged and each.task == "advert")
        self._industries.update(str(advert.detail["industry"]) for advert in adverts)
        if concern := _concern(result):
            self._flagged += 1
            self._worst = heapq.nlargest(RANKED, [*self._worst, (concern, result)], key=itemgetter(0))

    def print(self) -> None:
        if self._worst and self._scored.total() > 1:
            print("\nLook at these first:")
            for rank, (_, result) in enumerate(self._worst, 1):
                print(f"{rank:3}. {_line(result)}")
            if self._flagged > RANKED:
                print(f"     and {self._flagged - RANKED:,} more")
        industries = ", ".join(f"{name} {count:,}" for name, count in self._industries.most_common())
        adverts = f"{count_of(self._industries.total(), 'advert')} ({industries}), " if industries else ""
        found = f"{adverts}{self._flagged:,} flagged"
        print(f"\nScored {counted(self._scored)}: {found}. Rejected {self.rejected:,}.")


def counted(kinds: Mapping[str, int]) -> str:
    return ", ".join(count_of(count, NOUNS[kind]) for kind, count in kinds.items()) or "nothing"


def place_of(source: str, kind: str, part: int) -> str:
    return f"{source}, {NOUNS[kind]} {part}" if kind in ("scan", "post") else source


def _line(result: Result) -> str:
    return plain(f"{place_of(result.source, result.kind, result.part)}: {_verdict(result)}")


def _concern(result: Result) -> float:
    flags = (each for each in result.detections if each.flagged and each.task not in ("advert", "rating"))
    return max((flag.score for flag in flags), default=0)


def _verdict(result: Result) -> str:
    if result.status == "rejected":
        return f"rejected: {result.reason}"
    flags = [detection for detection in result.detections if detection.flagged]
    phrases = [_phrase(flag) for flag in flags if flag.start_s is None and flag.task != "tobacco_term"]
    if terms := dict.fromkeys(str(flag.detail["term"]) for flag in flags if flag.task == "tobacco_term"):
        phrases.append(f"tobacco terms: {', '.join(terms)}")
    for task, label in (("smoking", "smoking"), ("rating", "switch")):
        if seconds := [flag for flag in flags if flag.task == task and flag.start_s is not None]:
            phrases.append(f"{label} at {_stretches(seconds)}")
    if result.gaps:
        phrases.append(f"not analysed at {_stretches(result.gaps)}")
    return "; ".join(phrases) or "nothing flagged"


def _phrase(flag: Detection) -> str:
    about = [str(flag.detail[key]) for key in ("industry", "form", "product") if flag.detail.get(key)]
    if quote := flag.detail.get("quote"):
        about.append(f"“{shorten(str(quote), 120, placeholder='…')}”")
    return f"{flag.task} {flag.score:.2f}" + (f" ({': '.join(about)})" if about else "")


def _stretches(spans: Sequence[Detection | Gap]) -> str:
    joined: list[list[float]] = []
    for span in spans:
        start, end = span.start_s or 0.0, span.end_s or 0.0
        if joined and joined[-1][1] >= start:
            joined[-1][1] = end
        else:
            joined.append([start, end])
    return ", ".join(f"{_clock(start)}–{_clock(end)}" for start, end in joined)


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(math.ceil(round(seconds, 1)), 60))
