"""Set a method's detections beside the labels."""

from collections.abc import Sequence
from typing import Literal

from schemas.detections import Detection
from schemas.values import Frozen
from workers.learning.examples import Example
from workers.learning.metrics import Figure, Verdict, mean_figure, span_figures, verdict_figures

Unit = Literal["examples", "seconds", "spans"]
Answered = Sequence[tuple[Example, Sequence[Detection]]]


class Measured(Frozen):
    count: int
    figures: dict[str, Figure]


def measure(answered: Answered) -> dict[Unit, Measured]:
    """Measure whole examples, and the seconds of videos and the spans of texts where those are labelled."""
    units: dict[Unit, Measured] = {
        "examples": _measure_examples(answered),
        "seconds": _measure_seconds(answered),
        "spans": _measure_spans(answered),
    }
    return {unit: measured for unit, measured in units.items() if measured.count}


def _measure_examples(answered: Answered) -> Measured:
    """An example is as flagged as its most flagged part."""
    verdicts = [
        Verdict(
            number, example.label, max((d.score for d in found), default=0), any(d.flagged for d in found)
        )
        for number, (example, found) in enumerate(answered)
    ]
    return Measured(count=len(verdicts), figures=verdict_figures(verdicts))


def _measure_seconds(answered: Answered) -> Measured:
    clips = [
        [
            Verdict(number, example.label_at((found.start_s + found.end_s) / 2), found.score, found.flagged)
            for found in detections
            if found.start_s is not None and found.end_s is not None
        ]
        for number, (example, detections) in enumerate(answered)
    ]
    labelled = [clip for clip in clips if clip and clip[0].label is not None]
    errors = [abs(sum(second.flagged - bool(second.label) for second in clip)) for clip in labelled]
    verdicts = [second for clip in clips for second in clip]
    figures = verdict_figures(verdicts) | mean_figure("error_s_per_clip", errors)
    return Measured(count=len(verdicts), figures=figures)


def _measure_spans(answered: Answered) -> Measured:
    pairs = [(set(example.spans), _spans(found)) for example, found in answered if example.spans is not None]
    return Measured(count=sum(len(true) for true, _ in pairs), figures=span_figures(pairs))


def _spans(detections: Sequence[Detection]) -> set[tuple[int, int]]:
    ends = ((found.detail.get("start"), found.detail.get("end")) for found in detections if found.flagged)
    return {(start, end) for start, end in ends if isinstance(start, int) and isinstance(end, int)}
