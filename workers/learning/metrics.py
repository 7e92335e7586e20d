"""Figures with 95% confidence intervals.

Intervals come from resampling whole examples, because the seconds of one clip are no independent trials.
Resampling cannot see past a count of zero, so a share's interval is widened to Wilson's where that is wider.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn.metrics import roc_auc_score

from schemas.values import Frozen

RESAMPLES = 500
CALIBRATION_BINS = 10

Numbers = NDArray[np.float64]


class Figure(Frozen):
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Verdict:
    """One answer beside the truth."""

    example: int
    label: bool | None
    score: float
    flagged: bool


def verdict_figures(verdicts: Sequence[Verdict]) -> dict[str, Figure]:
    """Each figure that the labels allow: with none, only the share flagged."""
    if not verdicts:
        return {}
    _, owners = np.unique([verdict.example for verdict in verdicts], return_inverse=True)
    positive = np.array([verdict.label is True for verdict in verdicts])
    negative = np.array([verdict.label is False for verdict in verdicts])
    flagged = np.array([verdict.flagged for verdict in verdicts])
    scores = np.array([verdict.score for verdict in verdicts])
    labelled, right = positive | negative, (positive & flagged) | (negative & ~flagged)
    both_labels = positive.any() and negative.any()
    shares = {
        "accuracy": (right, labelled),
        "precision": (positive & flagged, labelled & flagged & both_labels),
        "recall": (positive & flagged, positive),
        "specificity": (negative & ~flagged, negative),
        "flagged": (flagged, np.ones_like(flagged)),
    }
    shares = {name: (part, whole) for name, (part, whole) in shares.items() if whole.any()}

    def measure(example_weights: Numbers) -> dict[str, float]:
        weights = example_weights[owners]
        found = {name: _ratio(weights @ part, weights @ whole) for name, (part, whole) in shares.items()}
        if both_labels and weights @ positive and weights @ negative:
            wrong = weights @ (labelled & ~right)
            found["balanced_accuracy"] = (found["recall"] + found["specificity"]) / 2
            found["f1"] = _f1(weights @ (right & positive), wrong)
            found["macro_f1"] = (found["f1"] + _f1(weights @ (right & negative), wrong)) / 2
            found["auc"] = roc_auc_score(positive, scores, sample_weight=weights * labelled)
            found["calibration_error"] = _calibration_error(positive, scores, weights * labelled)
        return found

    figures = _resampled(measure, int(owners.max()) + 1)
    for name, (part, whole) in shares.items():
        figures[name] = _widened(figures[name], int(part.sum()), int(whole.sum()))
    if both_labels:
        figures["balanced_accuracy"] = _mean_of(figures["recall"], figures["specificity"])
        rarer = int(min(positive.sum(), negative.sum()))
        figures |= {name: _if_perfect(figures[name], rarer) for name in ("f1", "macro_f1", "auc")}
    return figures


def span_figures(pairs: Sequence[tuple[set[tuple[int, int]], set[tuple[int, int]]]]) -> dict[str, Figure]:
    """Compare each text's true spans with those found. Both ends must match."""
    counts = np.array([(len(true & found), len(true), len(found)) for true, found in pairs]).reshape(-1, 3)

    def measure(weights: Numbers) -> dict[str, float]:
        right, true, found = weights @ counts
        return {
            "precision": _ratio(right, found),
            "recall": _ratio(right, true),
            "f1": _ratio(2 * right, true + found),
        }

    figures = _resampled(measure, len(pairs))
    return {name: _if_perfect(figure, int(counts[:, 0].sum())) for name, figure in figures.items()}


def mean_figure(name: str, values: Sequence[float]) -> dict[str, Figure]:
    return _resampled(lambda weights: {name: _ratio(weights @ np.array(values), weights.sum())}, len(values))


def _resampled(measure: Callable[[Numbers], Mapping[str, float]], count: int) -> dict[str, Figure]:
    values = {name: value for name, value in measure(np.ones(count)).items() if not np.isnan(value)}
    if not values:
        return {}
    random = np.random.default_rng(0)
    draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(RESAMPLES))
    trials = [measure(weights.astype(np.float64)) for weights in draws]
    figures = {}
    for name, value in values.items():
        low, high = np.nanpercentile([trial.get(name, np.nan) for trial in trials], [2.5, 97.5])
        figures[name] = Figure(value=value, low=min(low, value), high=max(high, value))
    return figures


def _widened(share: Figure, part: int, whole: int) -> Figure:
    wilson = binomtest(part, whole).proportion_ci(method="wilson")
    return Figure(value=share.value, low=min(share.low, wilson.low), high=max(share.high, wilson.high))


def _if_perfect(figure: Figure, trials: int) -> Figure:
    """A figure with no error in it is as uncertain as a share with none."""
    return _widened(figure, trials, trials) if np.isclose(figure.value, 1) else figure


def _mean_of(one: Figure, other: Figure) -> Figure:
    """Of two independent shares, by Newcombe's square-and-add."""
    value = (one.value + other.value) / 2
    below = np.hypot(one.value - one.low, other.value - other.low) / 2
    above = np.hypot(one.high - one.value, other.high - other.value) / 2
    return Figure(value=value, low=value - below, high=value + above)


def _calibration_error(positive: NDArray[np.bool_], scores: Numbers, weights: Numbers) -> float:
    """The mean gap between a score and how often such a score is right."""
    bins = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return _ratio(np.abs(np.bincount(bins, weights * (scores - positive))).sum(), weights.sum())


def _f1(right: float, wrong: float) -> float:
    return _ratio(2 * right, 2 * right + wrong)


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else np.nan
