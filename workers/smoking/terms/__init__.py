"""Tobacco terms in text, found as named entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from schemas.detections import Detection, ModelCard
from schemas.values import storable
from workers.detector import Detector
from workers.text import Passage, TextReader
from workers.text.passage import Term


def term_detector(reader: TextReader) -> Detector[Passage]:
    """Reports each term that it finds, in the order of the text, and nothing for a text without one."""
    return _TermDetector(reader)


@dataclass(frozen=True)
class _TermDetector:
    reader: TextReader

    @cached_property
    def card(self) -> ModelCard:
        threshold, recipe = self.reader.term_threshold, self.reader.term_recipe
        return ModelCard(task="tobacco_term", method="default", threshold=threshold, recipe=recipe)

    def detect(self, subjects: Sequence[Passage]) -> list[list[Detection]]:
        return [
            [self._detection(passage, term) for term in reading.terms]
            for passage, reading in zip(subjects, self.reader.read(subjects), strict=True)
        ]

    def _detection(self, passage: Passage, term: Term) -> Detection:
        start, end = term.span
        return Detection(
            task="tobacco_term",
            score=term.score,
            flagged=term.score >= self.card.threshold,
            model=self.card.id,
            detail={"term": storable(passage.text[start:end]), "start": start, "end": end},
        )
