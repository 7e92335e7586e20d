import numpy as np

from workers.learning.heads import prompted
from workers.learning.refitting import refitted


def lesson(axis, count):
    """Vectors whose label shows along one axis, which the prompts know nothing of."""
    labels = np.arange(count) % 2 == 0
    vectors = np.random.default_rng(axis).normal(0, 0.002, (count, 4)).astype(np.float32)
    vectors[:, axis] += np.where(labels, 0.3, -0.3)
    return vectors, labels


def test_a_second_lesson_does_not_undo_the_first():
    head = prompted({"no": ["a"], "yes": ["b"]}, lambda _: np.eye(4, dtype=np.float32)[:2])
    lessons = lesson(2, 200), lesson(3, 20)
    for vectors, labels in lessons:
        head = refitted(head, vectors, labels, ["one set"] * len(labels), 2)
    for vectors, labels in lessons:
        assert ((head.log_odds(vectors, "yes") > 0) == labels).all()
