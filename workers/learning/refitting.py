"""Teaching a head from embeddings and labels, without unlearning what it knows."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from workers.learning.heads import Head, Numbers, fitted
from workers.learning.material import Labels
from workers.picture import Vectors

_FULL_GROUP = 100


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
    return np.array([min(_FULL_GROUP, in_set[name] / 2) / sizes[name, label] for name, label in groups])
