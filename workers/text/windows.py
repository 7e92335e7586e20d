"""Text of any length as windows of tokens, cut between sentences where that can be done."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sentencepiece import SentencePieceProcessor

from schemas.models import ModelSettings
from workers.encoders.backbones import XLM_ROBERTA, folder
from workers.text.cleaning import clean, sentences, words
from workers.text.passage import Span

WINDOW_TOKENS = 94
PREPROCESSING = f"cleaning 1, windows of {WINDOW_TOKENS} tokens"
VOCABULARY = replace(XLM_ROBERTA, files=("sentencepiece.bpe.model",))
"""The same tokens as `tokenizer.json` gives, in a fifth of the memory."""
START, PAD, END, UNKNOWN = range(4)
_LONGEST_WORD = 200
"""Spellings are cached, so a longer one is cut."""
# "_" parts a hashtag's words, and the tokenizer would join the words round a control character.
_AS_SPACES = dict.fromkeys([*b"_", *range(32), *range(127, 160)], " ")

Tokens = NDArray[np.int64]


@dataclass(frozen=True)
class Window:
    tokens: list[int]
    span: Span
    """Where it stands in the original text."""
    words: list[Span]
    """Where each of its words stands in the original text."""
    word_tokens: list[Span]
    """Which of its tokens spell each word."""
    spellings: list[str]
    """Each word, cleaned and in small letters."""

    @property
    def padded_length(self) -> int:
        """Depends on nothing but the window, so that its company cannot change a score."""
        return -(-len(self.tokens) // 8) * 8


class Splitter:
    def __init__(self, settings: ModelSettings) -> None:
        self._tokenizer = SentencePieceProcessor(str(folder(VOCABULARY, settings) / VOCABULARY.files[0]))

    def split(self, text: str) -> list[Window]:
        """Every token is in exactly one window. Text without a word has none."""
        cleaned = clean(text)
        spans = words(cleaned.text)
        if not spans:
            return []
        encoding = self._tokenizer.encode(cleaned.text.translate(_AS_SPACES), out_type="offset_mapping")
        tokens = [piece + 1 if piece else UNKNOWN for piece in encoding["ids"]]  # as XLM-R numbers them
        if not tokens:
            return []
        starts, ends = zip(*encoding["offsets"], strict=True)
        firsts = [bisect_right(ends, start) for start, _ in spans]
        openers = [bisect_right(ends, start) for start, _ in sentences(cleaned.text)]

        windows = []
        low = 0
        while low < len(tokens):
            high = _cut(low, len(tokens), openers, firsts)
            inside = range(bisect_left(firsts, low), bisect_left(firsts, high))
            lasts = [min(max(bisect_left(starts, spans[n][1]), firsts[n] + 1), high) for n in inside]
            windows.append(
                Window(
                    tokens=[START, *tokens[low:high], END],
                    span=cleaned.original((starts[low], ends[high - 1])),
                    words=[cleaned.original(spans[n]) for n in inside],
                    word_tokens=[
                        (firsts[n] - low + 1, last - low + 1) for n, last in zip(inside, lasts, strict=True)
                    ],
                    spellings=[cleaned.text[slice(*spans[n])][:_LONGEST_WORD].lower() for n in inside],
                )
            )
            low = high
        return windows


def _cut(low: int, count: int, *choices: Sequence[int]) -> int:
    """Where the window that starts at `low` ends: at the last that fits of the first choice to have one."""
    limit = low + WINDOW_TOKENS
    if count <= limit:
        return count
    for places in choices:
        fitting = bisect_right(places, limit)
        if fitting and places[fitting - 1] > low:
            return places[fitting - 1]
    return limit


def padded(windows: Sequence[Window]) -> Tokens:
    tokens = np.full((len(windows), max(window.padded_length for window in windows)), PAD, np.int64)
    for row, window in zip(tokens, windows, strict=True):
        row[: len(window.tokens)] = window.tokens
    return tokens


def word_means(window: Window, length: int) -> NDArray[np.float32]:
    """The matrix that turns `length` rows, one for each token, into one row for each word."""
    means = np.zeros((len(window.words), length), np.float32)
    for row, (first, last) in zip(means, window.word_tokens, strict=True):
        row[first:last] = 1 / (last - first)
    return means
