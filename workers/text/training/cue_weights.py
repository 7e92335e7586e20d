"""Fitting a weight for each cue, as log-odds that add up."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MultiLabelBinarizer

from workers.picture import Vectors
from workers.text import cues
from workers.text.heads import OUTSIDE
from workers.text.training.samples import Lesson

# How much each counts beside the network. Chosen on held-out texts.
_WORDING_SHARE = 0.2
_SPELLING_SHARE = 0.4
_SPELLING_OFFSET = 0.5


def wording_weights(lessons: Sequence[Lesson]) -> Vectors:
    """Each cue is first scaled by how much more often sexist texts have it."""
    present = _binariser().fit_transform(cues.wording(lesson.window) for lesson in lessons)
    sexist = np.array([bool(lesson.sample.sexist) for lesson in lessons])
    counts = [present[rows].sum(axis=0).A1 + 1 for rows in (sexist, ~sexist)]
    ratios = np.log(counts[0] / counts[0].sum() / (counts[1] / counts[1].sum()))
    model = LogisticRegression(C=0.5, l1_ratio=1, solver="liblinear", random_state=0)
    model.fit(present.multiply(ratios).tocsr(), sexist)
    return np.asarray(_WORDING_SHARE * model.coef_[0] * ratios, np.float32)


def spelling_weights(lessons: Sequence[Lesson]) -> Vectors:
    present = _binariser().fit_transform(
        cues.spelling(word) + cues.company(lesson.window, place)
        for lesson in lessons
        for place, word in enumerate(lesson.window.spellings)
    )
    terms = [tag != OUTSIDE for lesson in lessons for tag in lesson.tags]
    model = LogisticRegression(C=3, fit_intercept=False, solver="liblinear", random_state=0)
    weights = np.asarray(_SPELLING_SHARE * model.fit(present, terms).coef_[0], np.float32)
    weights[0] += _SPELLING_OFFSET
    return weights


def _binariser() -> MultiLabelBinarizer:
    return MultiLabelBinarizer(classes=range(cues.BUCKETS), sparse_output=True)
