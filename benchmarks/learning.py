"""The learning curve, with the labels of public sets standing in for a reviewer.

python -m benchmarks.learning DATA [--task sexism] [--draws 10] [--most 1000] [--sample-share 0.1]
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import fmean

import numpy as np

from schemas.console import ConsoleSettings
from schemas.models import ModelSettings
from schemas.values import Task
from stream.cli.printing import print_table
from workers.analysis.detectors import Detectors
from workers.learning.cases import Case, clips_of
from workers.learning.scoring import cases_of
from workers.learning.selection import select_examples
from workers.learning.teaching import Taught, teach

LANGUAGES = ("ar", "de", "en", "es", "fr", "hi", "it", "nl", "pl", "pt", "zh")
SOURCES: dict[Task, list[str]] = {
    "sexism": [
        *(f"sexism-text/hatecheck-women language={language}" for language in LANGUAGES),
        "sexism-text/call-me-sexist-but",
        "sexism-text/edos split=test",
        "sexism-text/guest-misogyny split=test",
        "sexism-text/swsr-chinese",
    ],
    "advert": ["ads/rvl-cdip half=left-out", "ads/magazine-pages"],
    "smoking": [
        "smoking/roboflow-cigarette-boxes",
        "smoking/mendeley-smoker-detection split=test",
        "ordinary/pictures half=left-out",
    ],
}
"""Sets, and conditions on them, that the shipped models were not fitted on."""
REVIEWS = (0, 20, 50, 100)
DRAWS_FOR_OTHERS = 3


def read_source(task: Task, data: Path, source: str, most: int, detectors: Detectors) -> list[Case]:
    folder, *where = source.split()
    examples = select_examples([data / folder], where=where)
    return list(cases_of(task, Random(0).sample(examples, min(most, len(examples))), detectors, source))


def split(cases: Sequence[Case], clips: Sequence[int], chance: Random) -> tuple[list[Case], list[Case]]:
    """The half that waits for the reviewer, and the other half. Repeats stay together."""
    turns = {clip: chance.random() for clip in sorted(set(clips))}
    order = sorted(range(len(cases)), key=lambda number: turns[clips[number]])
    last_turn = turns[clips[order[max(len(cases) // 2, REVIEWS[-1]) - 1]]]
    arrived = [cases[number] for number in order if turns[clips[number]] <= last_turn]
    return arrived, [cases[number] for number in order[len(arrived) :]]


def queued(arrived: Sequence[Case], sample_share: float) -> Iterator[Case]:
    """As the console asks: the likeliest flag, or by turns a random one of the unflagged."""
    flagged = sorted(
        (case for case in arrived if case.detection.flagged), key=lambda case: case.detection.score
    )
    passed = [case for case in arrived if not case.detection.flagged]
    for turn in range(len(arrived)):
        samples_now = int((turn + 1) * sample_share) > int(turn * sample_share)
        yield (passed if passed and (samples_now or not flagged) else flagged).pop()


def error_rate(taught: Taught, cases: Sequence[Case]) -> float:
    return fmean((taught.score(case) >= taught.threshold(case.feed)) != case.label for case in cases)


def curve(
    shipped: Taught, cases: Sequence[Case], others: Sequence[Sequence[Case]], draws: int, sample_share: float
) -> list[str]:
    """Errors on the rest after each number of reviews, and the worst change of another source's accuracy."""
    clips, feed, errors, candidates = clips_of(cases), cases[0].feed, [], []
    for draw in range(draws):
        arrived, rest = split(cases, clips, Random(draw))
        queue = list(queued(arrived, sample_share))
        taught = [teach(shipped, queue[:count]) for count in REVIEWS]
        errors.append([error_rate(each, rest) for each in taught])
        candidates.append(taught[-1])

    def change(own: Sequence[Case]) -> float:
        return error_rate(shipped, own) - fmean(
            error_rate(each, own) for each in candidates[:DRAWS_FOR_OTHERS]
        )

    mixed_in = [[replace(case, feed=feed) for case in own] for own in others]
    worst = (f"{100 * min(map(change, sources)):+.1f}" for sources in (others, mixed_in))
    rates = np.mean(errors, axis=0)
    return [*(f"{rate:.1%}" for rate in rates), f"{1 - rates[-1] / rates[0]:.0%}" if rates[0] else "", *worst]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--task", choices=SOURCES, action="append")
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--most", type=int, default=1000, help="examples of each source")
    parser.add_argument("--sample-share", type=float, default=ConsoleSettings().sample_share)
    asked = parser.parse_args()
    detectors, rows = Detectors(ModelSettings()), []
    for task in asked.task or SOURCES:
        shipped = Taught.load(ModelSettings(), detectors.card(task))
        sources = {name: read_source(task, asked.data, name, asked.most, detectors) for name in SOURCES[task]}
        for name, cases in sources.items():
            others = [own for own in sources.values() if own is not cases]
            figures = curve(shipped, cases, others, asked.draws, asked.sample_share)
            rows.append([task, Path(name).name, len(cases), *figures])
    counts = (f"{count} reviews" for count in REVIEWS)
    print_table(["task", "source", "size", *counts, "fall", "other feeds", "same feed"], rows)


if __name__ == "__main__":
    main()
