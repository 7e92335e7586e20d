"""The learning curve, with the labels of public sets standing in for a reviewer.

python -m benchmarks.learning DATA [--task sexism] [--draws 20] [--most 2000]
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import mean

from schemas.console import ConsoleSettings
from schemas.models import ModelSettings
from schemas.values import Task
from stream.cli.printing import print_table
from workers.analysis.detectors import Detectors
from workers.learning.cases import Case, clips_of
from workers.learning.scoring import cases_of
from workers.learning.selection import select_examples
from workers.learning.teaching import Taught, teach

SOURCES: dict[Task, dict[str, list[str]]] = {
    "sexism": {
        "sexism-text/call-me-sexist-but": [],
        "sexism-text/hatecheck-women": [],
        "sexism-text/edos": ["split=test"],
    },
    "advert": {"ads/rvl-cdip": ["half=left-out"], "ads/magazine-pages": []},
    "smoking": {
        "smoking/roboflow-cigarette-boxes": [],
        "smoking/mendeley-smoker-detection": ["split=test"],
        "ordinary/pictures": ["half=left-out"],
    },
}
"""What the shipped models were not fitted on."""
REVIEWS = (0, 20, 50, 100)
SAMPLE_EVERY = round(1 / ConsoleSettings().sample_share)
"""As in the console's queue, where one question in so many is about something unflagged."""


def read_source(
    task: Task, folder: Path, where: Sequence[str], most: int, detectors: Detectors
) -> list[Case]:
    examples = select_examples([folder], where=where)
    return list(cases_of(task, Random(0).sample(examples, min(most, len(examples))), detectors, folder.name))


def split(cases: Sequence[Case], clips: Sequence[int], chance: Random) -> tuple[list[Case], list[Case]]:
    """The order in which the reviewer meets one half, and the other half. Repeats stay together."""
    turns = {clip: chance.random() for clip in sorted(set(clips))}
    order = sorted(range(len(cases)), key=lambda number: turns[clips[number]])
    last_turn = turns[clips[order[max(len(cases) // 2, REVIEWS[-1]) - 1]]]
    arrived = [cases[number] for number in order if turns[clips[number]] <= last_turn]
    return list(_queued(arrived)), [cases[number] for number in order[len(arrived) :]]


def error_rate(taught: Taught, cases: Sequence[Case]) -> float:
    return mean((taught.score(case) >= taught.threshold(case.feed)) != case.label for case in cases)


def curve(shipped: Taught, cases: Sequence[Case], others: Sequence[Sequence[Case]], draws: int) -> list[str]:
    """Errors on the rest after each number of reviews, and the worst change of another source's accuracy."""
    clips, errors, candidates = clips_of(cases), {count: list[float]() for count in REVIEWS}, []
    for draw in range(draws):
        queue, rest = split(cases, clips, Random(draw))
        for count in REVIEWS:
            taught = teach(shipped, queue[:count]) if count else shipped
            errors[count].append(error_rate(taught, rest))
        candidates.append(taught)

    def worst_change(sources: Sequence[Sequence[Case]]) -> str:
        changes = (
            error_rate(shipped, own) - mean(error_rate(each, own) for each in candidates) for own in sources
        )
        return f"{100 * min(changes):+.1f}"

    rates = [mean(errors[count]) for count in REVIEWS]
    mixed_in = [[replace(case, feed=cases[0].feed) for case in own] for own in others]
    fall = f"{1 - rates[-1] / rates[0]:.0%}" if rates[0] else ""
    return [*(f"{rate:.1%}" for rate in rates), fall, worst_change(others), worst_change(mixed_in)]


def _queued(arrived: Sequence[Case]) -> Iterator[Case]:
    flagged = [case for case in arrived if case.detection.flagged]
    passed = [case for case in arrived if not case.detection.flagged]
    for turn in range(1, len(arrived) + 1):
        yield (passed if passed and (turn % SAMPLE_EVERY == 0 or not flagged) else flagged).pop(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--task", choices=SOURCES, action="append")
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--most", type=int, default=2000, help="examples of each source")
    asked = parser.parse_args()
    detectors, rows = Detectors(ModelSettings()), []
    for task in asked.task or SOURCES:
        shipped = Taught.load(ModelSettings(), detectors.card(task))
        sources = {
            Path(name).name: read_source(task, asked.data / name, where, asked.most, detectors)
            for name, where in SOURCES[task].items()
        }
        for name, cases in sources.items():
            others = [own for own in sources.values() if own is not cases]
            rows.append([task, name, len(cases), *curve(shipped, cases, others, asked.draws)])
    counts = (f"{count} reviews" for count in REVIEWS)
    print_table(["task", "source", "size", *counts, "fall", "other feeds", "same feed"], rows)


if __name__ == "__main__":
    main()
