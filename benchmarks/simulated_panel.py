"""A simulated panel of 77 viewers and 11 adverts. Its faces are drawn, and its signal is planted.

`python -m benchmarks.simulated_panel` puts the drawn frames through the real models, and evaluates twice:
as planted, and with each advert's ratings shuffled among its viewers. It says nothing about real people.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from rich.console import Console
from rich.progress import track

from schemas.models import ModelSettings
from stream.cli.rating import print_evaluation
from workers.recommender.drawing import Pose, draw_frame
from workers.recommender.evaluation import evaluate
from workers.recommender.fitting import Rated
from workers.recommender.model import RatingModel
from workers.recommender.reactions import Look, ReactionReader
from workers.recommender.running import Running

TASTES, SAMPLES = 4, 12


@dataclass(frozen=True)
class Script:
    viewer: int
    advert: int
    rating: int
    poses: Sequence[Pose]

    @property
    def names(self) -> tuple[str, str]:
        return f"simulated-viewer-{self.viewer}", f"simulated-advert-{self.advert}"


def scripts(viewers: int = 77, adverts: int = 11, seed: int = 0) -> list[Script]:
    """It plants two signals: liking shows as a smile, and viewers of one taste start at the same moments."""
    random = np.random.default_rng(seed)
    liking = 3 + random.normal(0, 0.4, adverts) + random.normal(0, 0.9, (TASTES, adverts))
    startles = random.random((TASTES, adverts, SAMPLES)) < 0.2
    planned = []
    for viewer in range(viewers):
        taste, resting, openness = random.integers(TASTES), random.normal(0, 0.1), random.uniform(0.1, 0.3)
        for advert in random.permutation(adverts):
            rating = int(np.clip(round(liking[taste, advert] + random.normal(0, 0.6)), 1, 5))
            smile = resting + openness * (rating - 3) + random.normal(0, 0.15)
            starts = startles[taste, advert] ^ (random.random(SAMPLES) < 0.05)
            poses = [
                Pose(float(np.clip(random.normal(smile, 0.05), -1, 1)), float(start), random.normal())
                for start in starts
            ]
            planned.append(Script(viewer, int(advert), rating, poses))
    return planned


def film(reader: ReactionReader, script: Script) -> Rated:
    running, previous = Running(), None
    for sample, pose in enumerate(script.poses):
        look = reader.look(draw_frame(script.viewer, pose))
        if isinstance(look, Look):
            running = running.after(sample, reader.react(look, previous))
        previous = look
    return Rated.of(*script.names, script.rating, running)


def shuffled(viewings: Sequence[Rated], seed: int = 0) -> list[Rated]:
    """Each advert keeps its mean, and no rating has anything to do with its face."""
    random = np.random.default_rng(seed)
    ratings = {
        advert: iter(random.permutation([each.rating for each in viewings if each.advert == advert]).tolist())
        for advert in sorted({each.advert for each in viewings})
    }
    return [replace(each, rating=next(ratings[each.advert])) for each in viewings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewers", type=int, default=77)
    reader = ReactionReader(ModelSettings(), RatingModel())
    planned = track(
        scripts(parser.parse_args().viewers), "Filming", console=Console(stderr=True), transient=True
    )
    viewings = [film(reader, script) for script in planned]
    for title, each in (("planted signal", viewings), ("shuffled ratings", shuffled(viewings))):
        print(f"\nSimulated panel, {title}")
        print_evaluation(evaluate(each))


if __name__ == "__main__":
    main()
