"""Half a second of a viewer: how much do they seem to like the advert?"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from schemas.errors import UnreadableError
from schemas.messages import Webcam
from schemas.panel import PanelSettings
from workers.analysis.decoding import ending_if_hung
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Findings, Job, Outcome, Rejection
from workers.recommender.pairs import PairReader
from workers.recommender.recordings import reactions_in
from workers.recommender.running import Reaction, Running, unrated


def analyse_samples(detectors: Detectors, jobs: Sequence[Job[Webcam]]) -> list[Outcome]:
    """A reaction becomes a detection later, where the viewing's running mean is known."""
    pairs = detectors.pairs  # A slow first download is no hang.
    with ending_if_hung():
        return [_analyse(pairs, job.message) for job in jobs]


def analyse_recording(detectors: Detectors, panel: PanelSettings, path: Path) -> Outcome:
    unread = reactions_in(detectors.reactions, path)
    try:
        # Each half second is timed by itself, since a long recording is no hang either.
        reactions = list(iter(ending_if_hung()(lambda: next(unread, None)), None))
    except UnreadableError as error:
        return Rejection(str(error))
    running, reports, gaps = Running(), [], []
    for reason, stretch in groupby(enumerate(reactions), lambda each: isinstance(each[1], str) and each[1]):
        samples = dict(stretch)
        if reason:
            gaps.append(unrated(min(samples), len(samples), reason))
        for sample, reaction in samples.items():
            if isinstance(reaction, Reaction):
                running = running.after(sample, reaction)
                reports.append(running.report(sample, reaction, panel))
    cards = tuple(card for _, card in reports[:1])
    return Findings(tuple(detection for detection, _ in reports), cards, gaps=tuple(gaps))


def _analyse(pairs: PairReader, message: Webcam) -> Outcome:
    if not message.frame:
        return Findings((), ())
    try:
        reaction = pairs.react(message.frame, message.previous_frame)
    except UnreadableError as error:
        return Rejection(f"its frame cannot be read: {error}")
    if isinstance(reaction, str):
        return Findings((), (), gaps=(unrated(message.sample, 1, reaction),))
    return Findings((), (), reaction=reaction)
