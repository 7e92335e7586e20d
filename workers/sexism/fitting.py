"""Fitting the picture heads from embeddings and labels."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from schemas.errors import UsageError
from workers.learning.heads import Numbers
from workers.learning.material import Labels, require_both
from workers.learning.odds import log_odds
from workers.learning.refitting import refitted
from workers.sexism.pictures import PictureHeads, Views

FREEDOM = 2.0
LEAST_HARMLESS = 100
_TAIL = 0.1


def fit_to_labels(
    heads: PictureHeads, views: Views, labels: Labels, sets: Sequence[Hashable], threshold: float
) -> PictureHeads:
    """Learn from sexist and harmless pictures. `threshold` is the detector's."""
    require_both(labels, 5, "pictures")
    clip = refitted(heads.clip, views.clip, labels, sets, FREEDOM)
    siglip = refitted(heads.siglip, views.siglip, labels, sets, FREEDOM)
    return _lowered(PictureHeads(clip, siglip), log_odds(threshold))


def fit_to_false_flags(
    heads: PictureHeads, harmless: Views, sets: Sequence[Hashable], rate: float
) -> PictureHeads:
    """With no sexist pictures, flag the share `rate` of the harmless set that scores highest."""
    if len(sets) < LEAST_HARMLESS:
        raise UsageError(
            f"{len(sets)} harmless pictures cannot set a threshold; give {LEAST_HARMLESS}, or add sexist ones"
        )
    margins = heads.margins(harmless)
    by_set = [margins[[own == name for own in sets]] for name in set(sets)]
    return _lowered(heads, max(_bar(own, rate) for own in (margins, *by_set) if len(own) >= LEAST_HARMLESS))


def _bar(margins: Numbers, rate: float) -> float:
    """A set seldom holds enough pictures to show so rare a score, so its tail is taken to be exponential."""
    start = np.quantile(margins, 1 - _TAIL)
    return float(start + (margins[margins >= start] - start).mean() * np.log(_TAIL / rate))


def _lowered(heads: PictureHeads, by: float) -> PictureHeads:
    return PictureHeads(*(replace(head, bias=head.bias - np.array([0, by], np.float32)) for head in heads))
