"""The two small heads that turn the network's states into answers."""

from pathlib import Path

import numpy as np
from safetensors import safe_open
from safetensors.numpy import save_file

from schemas.errors import UsageError
from workers.learning.trained import digest
from workers.picture import Vectors
from workers.text import cues
from workers.text.passage import FORMS, Stretch, Term
from workers.text.topics import topic
from workers.text.windows import Window

MODEL = Path(__file__).parent / "model"
ADAPTER = MODEL / "text-adapter.safetensors"
SEXISM_HEAD = MODEL / "text-sexism.safetensors"
TERM_HEAD = MODEL / "text-terms.safetensors"

WIDTH = 768
OUTSIDE, BEGINS, CONTINUES = range(3)
TERM_THRESHOLD = 0.5
_NETWORK_SHARE = 0.3
_HOPELESS = -5
"""Below these log-odds no company makes a word a term, so that is not looked at."""

Weights = dict[str, Vectors]


def save_head(path: Path, weights: Weights, adapter: Path) -> None:
    single = {name: value.astype(np.float32) for name, value in weights.items()}
    save_file(single, path, {"adapter": digest(adapter)})


def load_head(path: Path, adapter: Path) -> Weights:
    """A head means nothing on another adapter's states, as after an upgrade, so that is refused."""
    with safe_open(path, "numpy") as file:
        if (file.metadata() or {}).get("adapter") != digest(adapter):
            raise UsageError(
                f"{path}: was fitted to another text adapter; run `mediawatch train tobacco_term` again"
            )
        return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118, it is no dictionary


def judge(head: Weights, window: Window, whole: Vectors, words: Vectors) -> Stretch:
    log_odds, *forms = head["weight"] @ whole + head["bias"]
    log_odds += head["cues"][cues.wording(window)].sum()
    return Stretch(window.span, float(log_odds), FORMS[np.argmax(forms)], topic(window, words))


def tag(head: Weights, window: Window, words: Vectors, least: float) -> list[Term]:
    """Join the words that are likely terms into spans. A span is as likely as its likeliest word."""
    hidden = np.maximum(words @ head["0.weight"].T + head["0.bias"], 0)
    logits = hidden @ head["2.weight"].T + head["2.bias"]
    by_network = np.logaddexp(logits[:, BEGINS], logits[:, CONTINUES]) - logits[:, OUTSIDE]
    by_spelling = [head["cues"].take(cues.spelling(word)).sum() for word in window.spellings]
    log_odds = _NETWORK_SHARE * by_network + by_spelling
    for place in np.flatnonzero(log_odds > _HOPELESS).tolist():
        log_odds[place] += head["cues"].take(cues.company(window, place)).sum()
    scores = (1 + np.tanh(log_odds / 2)) / 2
    found = np.flatnonzero(scores >= least).tolist()
    terms: list[Term] = []
    for number in found:
        term = Term(window.words[number], float(scores[number]))
        if number - 1 in found and logits[number, CONTINUES] > logits[number, BEGINS]:
            before = terms.pop()
            term = Term((before.span[0], term.span[1]), max(before.score, term.score))
        terms.append(term)
    return terms
