import numpy as np
import pytest
from sklearn import metrics

from schemas.detections import Detection
from workers.learning.evaluation import measure
from workers.learning.examples import Example


def detection(score, **more):
    return Detection(task="smoking", score=score, flagged=score >= 0.5, model="test", **more)


def test_figures_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    scores = random.random(400)
    labels, flags = random.random(400) < scores, scores >= 0.5
    answered = [(Example(label=bool(a)), [detection(float(b))]) for a, b in zip(labels, scores, strict=True)]
    figures = measure(answered)["examples"].figures
    expected = {
        "accuracy": metrics.accuracy_score(labels, flags),
        "balanced_accuracy": metrics.balanced_accuracy_score(labels, flags),
        "precision": metrics.precision_score(labels, flags),
        "recall": metrics.recall_score(labels, flags),
        "f1": metrics.f1_score(labels, flags),
        "macro_f1": metrics.f1_score(labels, flags, average="macro"),
        "auc": metrics.roc_auc_score(labels, scores),
    }
    assert {name: figures[name].value for name in expected} == pytest.approx(expected)
    assert figures["accuracy"].high - figures["accuracy"].low == pytest.approx(0.085, abs=0.015)
    assert figures["calibration_error"].value < 0.08


def test_no_false_flag_in_a_hundred_is_no_proof_of_none():
    figures = measure([(Example(label=False), [detection(0.1)])] * 100)["examples"].figures
    assert (figures["flagged"].value, figures["flagged"].high) == pytest.approx((0, 0.037), abs=0.001)
    assert "recall" not in figures


@pytest.mark.parametrize("name", ["balanced_accuracy", "f1", "macro_f1", "auc"])
def test_four_right_answers_are_no_proof_of_perfection(name):
    answered = [(Example(label=label), [detection(float(label))]) for label in (True, False) * 2]
    figure = measure(answered)["examples"].figures[name]
    assert (figure.value, figure.high) == (1, 1)
    assert figure.low < 0.6


def test_video_is_measured_by_the_second():
    seconds = [detection(score, start_s=at, end_s=at + 1) for at, score in enumerate([0.1, 0.9, 0.2, 0.1])]
    measured = measure([(Example(label=True, seconds=((1, 4),)), seconds), (Example(label=False), seconds)])
    assert measured["seconds"].figures["accuracy"].value == 5 / 8
    assert measured["seconds"].figures["error_s_per_clip"].value == 1.5


def test_a_span_counts_only_when_both_ends_match():
    found = [detection(0.9, detail={"start": start, "end": end}) for start, end in ((0, 4), (10, 13))]
    measured = measure([(Example(label=True, spans=((0, 4), (10, 14))), found)])
    assert measured["spans"].figures["f1"].value == 0.5
