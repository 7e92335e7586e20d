"""`mediawatch train tobacco_term` and `mediawatch evaluate tobacco_term`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import NonNegativeFloat, PositiveInt

from schemas.detections import Detection
from schemas.errors import UsageError
from schemas.models import ModelSettings
from schemas.values import Frozen
from workers.learning.examples import Example
from workers.learning.learner import Notes
from workers.smoking.terms import term_detector
from workers.text import Passage, TextReader
from workers.text.training.samples import Sample, mark
from workers.text.training.term_corpus import Language, read_languages

_BATCH = 512


class Options(Frozen):
    terms: Path | None = None
    """A folder of `LANG.terms.txt` and `LANG.paragraphs.txt` files, to learn beside the shipped ones."""
    sexism_data: Path | None = None
    """The folder that holds `edos`. With it, the adapter and the sexism head are trained anew too."""
    epochs: PositiveInt = 7
    """Of the adapter."""
    push: NonNegativeFloat = 1
    """The strength of adversarial training. Any but 0 doubles the adapter's training time."""


def detect(examples: Sequence[Example], settings: ModelSettings) -> Iterator[list[Detection]]:
    detector = term_detector(TextReader(settings))
    for start in range(0, len(examples), _BATCH):
        yield from detector.detect([Passage(_text(example)) for example in examples[start : start + _BATCH]])


def train(examples: Sequence[Example], settings: ModelSettings, options: Options, folder: Path) -> Notes:
    from workers.text.training.rebuild import rebuild_adapter
    from workers.text.training.term_head import refit_term_head

    added = read_languages(options.terms) if options.terms else {}
    if examples:
        added["labelled"] = Language(terms=(), paragraphs=tuple(map(_sample, examples)))
    if not options.sexism_data:
        return refit_term_head(added, settings, folder)
    notes = rebuild_adapter(options.sexism_data, options.epochs, options.push, settings, folder)
    rebuilt = settings.model_copy(update={"trained": folder})
    return {**notes, **refit_term_head(added, rebuilt, folder)}


def _text(example: Example) -> str:
    if example.text is None:
        raise UsageError(f"{example.path}: terms are found in text; give a table with a `text` column")
    return example.text


def _sample(example: Example) -> Sample:
    if example.spans is None and example.label is not False:
        raise UsageError(
            "terms are learnt from their spans; add a column `terms` that holds [[start, end], …]"
        )
    return Sample(mark(_text(example), example.spans or ()), sexist=None)
