"""One forward pass over a passage, with both heads on its states."""

from collections.abc import Sequence
from functools import cached_property

from pydantic import JsonValue
from threadpoolctl import ThreadpoolController

from schemas.models import ModelSettings
from workers.learning.trained import digest, model_file
from workers.text.cues import SUBJECTS
from workers.text.encoder import TextEncoder
from workers.text.heads import ADAPTER, SEXISM_HEAD, TERM_HEAD, TERM_THRESHOLD, Weights, judge, load_head, tag
from workers.text.passage import Passage, Reading, Stretch, Term


class TextReader:
    """Nothing is downloaded, built or loaded until a word is to be read."""

    def __init__(self, settings: ModelSettings) -> None:
        self.encoder = TextEncoder(model_file(settings, ADAPTER), settings)
        self._sexism_path = model_file(settings, SEXISM_HEAD)
        self._term_path = model_file(settings, TERM_HEAD)
        self.term_threshold = settings.thresholds.tobacco_term or TERM_THRESHOLD

    @cached_property
    def recipe(self) -> dict[str, JsonValue]:
        """Whatever could change a sexism score. New terms do not. Loads no model."""
        return {**self.encoder.recipe, "head": digest(self._sexism_path)}

    @cached_property
    def term_recipe(self) -> dict[str, JsonValue]:
        """Whatever could change a term. Loads no model."""
        return {**self.encoder.recipe, "head": digest(self._term_path), "subjects": digest(SUBJECTS)}

    @property
    def threshold(self) -> float:
        """The probability from which a text counts as sexist."""
        return round(float(self.sexism_head["threshold"][0]), 3)

    @cached_property
    def sexism_head(self) -> Weights:
        return load_head(self._sexism_path, self.encoder.adapter)

    @cached_property
    def term_head(self) -> Weights:
        return load_head(self._term_path, self.encoder.adapter)

    @cached_property
    def _thread_pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    def read(self, passages: Sequence[Passage]) -> list[Reading]:
        """A reading of each passage, which keeps it in `readings` and is never read again."""
        if new := [passage for passage in dict.fromkeys(passages) if self not in passage.readings]:
            self._read(new)
        return [passage.readings[self] for passage in passages]

    def _read(self, new: Sequence[Passage]) -> None:
        split = [self.encoder.splitter.split(passage.text) if passage.text else [] for passage in new]
        windows = [window for own in split for window in own]
        terms: dict[int, list[Term]] = {}
        stretches: dict[int, Stretch] = {}
        least = min(self.term_threshold, TERM_THRESHOLD)
        # The heads' products are small, and more threads would spin on the cores that the network needs.
        with self._thread_pools.limit(limits=1, user_api="blas"):
            for number, states in self.encoder.encode(windows):
                terms[number] = tag(self.term_head, windows[number], states.words, least)
                stretches[number] = judge(self.sexism_head, windows[number], states.whole, states.words)

        done = 0
        for passage, own in zip(new, split, strict=True):
            numbers = range(done, done := done + len(own))
            passage.readings[self] = Reading(
                terms=tuple(term for number in numbers for term in terms[number]),
                stretches=tuple(stretches[number] for number in numbers),
            )
