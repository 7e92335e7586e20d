import numpy as np
import pytest

from schemas.errors import UsageError
from workers.learning.heads import Head, fitted, nudged, prompted, read_prompts

AXES = {"cat": 0, "kitten": 1, "dog": 2}


def embed(texts):
    return np.eye(8, dtype=np.float32)[[AXES[text.split()[-1]] for text in texts]]


@pytest.fixture
def head():
    return prompted({"cat": ["cat", "kitten"], "dog": ["dog"]}, embed, ("a {}", "one {}"))


@pytest.fixture
def vectors():
    return np.random.default_rng(0).normal(0, 0.02, (2000, 8)).astype(np.float32)


def test_any_one_prompt_speaks_for_its_class(head):
    assert head.probabilities(embed(["cat", "kitten", "dog"])).argmax(axis=1).tolist() == [0, 0, 1]


def test_without_freedom_a_fit_only_calibrates(head, vectors):
    truth = 1 / (1 + np.exp(-(0.5 * head.log_odds(vectors, "dog") - 1)))
    fit = fitted(head, vectors, np.stack([1 - truth, truth], axis=1), freedom=0)
    assert not fit.weights.any()
    assert fit.probabilities(vectors)[:, 1] == pytest.approx(truth, abs=0.01)


def test_freedom_lets_labels_teach_what_no_prompt_says(head, vectors):
    labels = vectors[:, 7] > 0
    stiff, free = (fitted(head, vectors, labels, freedom=freedom) for freedom in (0, 30))
    assert np.mean((stiff.log_odds(vectors, "dog") > 0) == labels) < 0.6
    assert np.mean((free.log_odds(vectors, "dog") > 0) == labels) > 0.95


def test_a_nudge_changes_the_answers_to_like_pictures_alone(head, vectors):
    fit = fitted(head, vectors, vectors[:, 7] > 0, freedom=3)
    odd = np.eye(8, dtype=np.float32)[[5] * 10]
    taught = nudged(fit, odd, [1] * 10, freedom=2)
    assert taught.log_odds(odd, "dog")[0] > fit.log_odds(odd, "dog")[0] + 2
    assert taught.probabilities(vectors) == pytest.approx(fit.probabilities(vectors), abs=0.1)


def test_a_score_is_exactly_the_same_in_any_batch(head, vectors):
    fit = fitted(head, vectors, vectors[:, 7] > 0, freedom=3)
    alone = np.concatenate([fit.probabilities(vector[None]) for vector in vectors[:50]])
    assert np.array_equal(alone, fit.probabilities(vectors)[:50])


def test_a_saved_head_gives_the_same_scores(head, vectors, tmp_path):
    fit = fitted(head, vectors, vectors[:, 7] > 0, freedom=3)
    fit.save(tmp_path / "head.safetensors")
    loaded = Head.load(tmp_path / "head.safetensors")
    assert loaded.classes == fit.classes
    assert np.array_equal(loaded.logits(vectors), fit.logits(vectors))


def test_a_damaged_head_is_refused_by_name(tmp_path):
    (tmp_path / "head.safetensors").write_bytes(b"not a head")
    with pytest.raises(UsageError, match=r"head\.safetensors"):
        Head.load(tmp_path / "head.safetensors")


@pytest.mark.parametrize("text", ["cat = []", "cat = 'a cat'", "cat = [1]", "cat ="])
def test_malformed_prompts_are_refused_by_name(text, tmp_path):
    (tmp_path / "prompts.toml").write_text(text)
    with pytest.raises(UsageError, match=r"prompts\.toml"):
        read_prompts(tmp_path / "prompts.toml")
