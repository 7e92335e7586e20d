"""Sexism in text: how likely it is, of what form, and in which sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

from schemas.values import storable
from workers.learning.odds import probability
from workers.picture import Vectors
from workers.text import Passage, TextReader
from workers.text.cleaning import sentences
from workers.text.passage import Form, Reading, Stretch

_LENGTH_DISCOUNT = 0.5
_QUOTE_CHARACTERS = 1_000


@dataclass(frozen=True)
class TextVerdict:
    score: float
    """A calibrated probability, to compare with `TextReader.threshold`. It is 0 for text without a word."""
    form: Form
    """The likeliest form, if the text is sexist at all."""
    quote: str
    """The stretch that drove the score. `worst_sentences` narrows it."""


def read_sexism(reader: TextReader, passages: Sequence[Passage]) -> list[TextVerdict]:
    """A text is as sexist as its worst stretch."""
    return list(map(_verdict, passages, reader.read(passages)))


def worst_sentences(reader: TextReader, quotes: Sequence[str]) -> list[str]:
    """Of each quote. It takes a reading of every sentence, so it is for the quotes that will be shown."""
    suspects = list(map(_suspects, quotes))
    reader.read([sentence for own in suspects for sentence in own])
    return [_narrowed(quote, own, reader.read(own)) for quote, own in zip(quotes, suspects, strict=True)]


def topic_of(reader: TextReader, passages: Sequence[Passage]) -> Vectors | None:
    """Of the worst stretch in them."""
    stretches = (stretch for reading in reader.read(passages) for stretch in reading.stretches)
    worst = max(stretches, key=lambda stretch: stretch.log_odds, default=None)
    return worst.topic if worst else None


def _verdict(passage: Passage, reading: Reading) -> TextVerdict:
    worst = _worst(reading)
    if not worst:
        return TextVerdict(0.0, "stereotype", "")
    # Each further stretch is one more chance of a false alarm, so a long text needs stronger evidence.
    log_odds = worst.log_odds - _LENGTH_DISCOUNT * log(len(reading.stretches))
    quote = storable(passage.text[slice(*worst.span)].strip()[:_QUOTE_CHARACTERS])
    return TextVerdict(probability(log_odds), worst.form, quote)


def _worst(reading: Reading) -> Stretch | None:
    return max(reading.stretches, key=lambda stretch: stretch.log_odds, default=None)


def _suspects(quote: str) -> list[Passage]:
    spans = sentences(quote)
    return [Passage(quote[start:end].strip()) for start, end in spans] if len(spans) > 1 else []


def _narrowed(quote: str, suspects: Sequence[Passage], readings: Sequence[Reading]) -> str:
    scored = [
        (worst.log_odds, sentence.text)
        for sentence, reading in zip(suspects, readings, strict=True)
        if (worst := _worst(reading))
    ]
    return max(scored)[1] if scored else quote
