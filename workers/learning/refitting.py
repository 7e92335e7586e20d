"""Teaching a head from embeddings and labels, without unlearning what it knows."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from workers.learning.heads import Head, Numbers, fitted
from workers.learning.material import Labels
from workers.picture import Vectors

_MOST_WEIGHT = 100
_MOST_ONE_SIDED_WEIGHT = 20  # a set of one label differs from the others in more than its label


def refitted(head: Head, vectors: Vectors, labels: Labels, sets: Sequence[Hashable], freedom: float) -> Head:
    """Fit a head of two classes, the positive one second. `sets` says where each vector came from.

    The head's present correction is folded into its prompts, so the new one starts from there.
    """
    anchored = replace(head, prompts=head.prompts + head.weights[head.owners] / head.gain)
    return fitted(anchored, vectors, labels, freedom=freedom, importance=_importance(labels, sets))


def _importance(labels: Labels, sets: Sequence[Hashable]) -> Numbers:
    """A large set must not drown a small one, nor one label of a set the other."""
    groups = list(zip(sets, labels.tolist(), strict=True))
    sizes, in_set = Counter(groups), Counter(sets)
    most = {
        name: _MOST_WEIGHT if sizes[name, True] and sizes[name, False] else _MOST_ONE_SIDED_WEIGHT
        for name in in_set
    }
    return np.array([min(most[name], in_set[name] / 2) / sizes[name, label] for name, label in groups])
