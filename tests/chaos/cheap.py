"""The `mediawatch` command with real decoders, and formulas in place of the models.

Each child process imports its parent's main module, so the replacement reaches them all.
"""

import random
import time

import numpy as np

from schemas.detections import Detection, Gap, ModelCard
from stream.cli import main
from tests.faulty_work import shout
from workers.analysis import analyst
from workers.analysis.decoding import decode_each
from workers.analysis.jobs import Findings
from workers.recommender.running import Reaction

CARD = ModelCard(task="smoking", method="default", threshold=0.5, recipe={"formula": True})
OPENING_SECONDS = 0.5
"""Long enough for the media store to go away between the finding and the reading of a file."""


def analyse(_, jobs):
    shout(job.message.text for job in jobs if job.message.kind == "post")
    return decode_each(
        {"post": post, "scan": page, "segment": video, "webcam": face}[jobs[0].message.kind], jobs
    )


def post(job):
    return Findings((detection("cigarette" in job.message.text),), (CARD,))


def page(job):
    from workers.media.pages import read_page

    time.sleep(OPENING_SECONDS)
    read_page(job.sources[0])
    return Findings((detection(True),), (CARD,))


def video(job):
    from workers.media.video import read_seconds

    time.sleep(OPENING_SECONDS)
    seconds = [each for each in read_seconds(job.sources[0]) if not isinstance(each, Gap)]
    return Findings(tuple(detection(True, start_s=s.start_s, end_s=s.end_s) for s in seconds), (CARD,))


def face(job):
    if not job.message.frame:
        return Findings((), ())
    chance = random.Random(job.message.frame.data)
    lift = chance.uniform(-2, 1)
    reaction = Reaction(lift, lift, np.full(4, lift, np.float32), chance.randint(1, 100), "formula", {})
    return Findings((), (), reaction=reaction)


def detection(flagged, **place):
    return Detection(task="smoking", score=float(flagged), flagged=flagged, model=CARD.id, **place)


analyst._analyse = analyse

if __name__ == "__main__":
    main()
