"""Refitting the term head alone. The network stays frozen, so no sexism score can change."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from rich.console import Console
from rich.progress import track

from schemas.models import ModelSettings
from workers.learning.learner import Notes
from workers.learning.metrics import span_figures
from workers.learning.trained import model_file
from workers.text import Passage, TextReader
from workers.text.heads import ADAPTER, TERM_HEAD, WIDTH, Weights, save_head
from workers.text.training.adapter import arrays, term_head
from workers.text.training.cue_weights import spelling_weights
from workers.text.training.curriculum import is_held_out, taught_part, written
from workers.text.training.noise import roughened, surrounded
from workers.text.training.samples import Sample, lessons, marks, unmark
from workers.text.training.term_corpus import (
    SHIPPED_TERMS,
    Language,
    ordinary_words,
    read_languages,
    unambiguous_terms,
    variations,
    vouched,
    with_term,
    with_word,
)

_USES_OF_A_NEW_TERM = 24
_USES_OF_A_PART = 6
_EPOCHS = 8


def refit_term_head(added: Mapping[str, Language], settings: ModelSettings, folder: Path) -> Notes:
    """Learn the shipped languages and the `added` ones. What an earlier run added is not kept."""
    if model_file(settings, ADAPTER) == ADAPTER:
        settings = settings.model_copy(update={"trained": None})
    reader = TextReader(settings)
    shipped = read_languages(SHIPPED_TERMS)
    random = Random(0)
    samples = [*_shipped_samples(shipped, added, random), *_added_samples(shipped, added, random)]
    head = _fitted(reader, [roughened(sample, random) for sample in samples])
    save_head(folder / TERM_HEAD.name, head, reader.encoder.adapter)

    reader.term_head = head
    unseen = [each for language in shipped.values() for each in language.paragraphs if is_held_out(each)]
    notes = {"term span F1 on held-out paragraphs": _span_f1(reader, unseen)}
    if terms := [term for language in added.values() for term in language.terms]:
        hosts = [each for each in unseen if len(marks(each.text)) == 1]
        trials = [with_term(random.choice(hosts), term, random) for term in terms * 5]
        notes["span F1 of the added terms in those paragraphs"] = _span_f1(reader, trials)
    return notes


def _shipped_samples(
    shipped: Mapping[str, Language], added: Mapping[str, Language], random: Random
) -> list[Sample]:
    """Without those that use an added term as an ordinary word: the user has the last word on it."""
    taught = {name: taught_part(language) for name, language in shipped.items()}
    others = [each for each in vouched(written(held_out=False), taught.values()) if each.marked]
    samples = [
        *(each for language in taught.values() for each in variations(language, random, uses=2)),
        *others,
        *(surrounded(each, others, random) for each in random.sample(taught["en"].paragraphs, 400)),
    ]
    terms = {term.lower() for language in added.values() for term in language.terms}
    return [sample for sample in samples if not terms & ordinary_words([sample])]


def _added_samples(
    shipped: Mapping[str, Language], added: Mapping[str, Language], random: Random
) -> list[Sample]:
    """Each added term in its own paragraphs, and in the shipped ones of its language, or else of English.

    A word of a longer term is no term by itself, unless a dictionary lists it.
    """
    listed = {term.lower() for language in (*shipped.values(), *added.values()) for term in language.terms}
    samples = []
    for name, language in added.items():
        paragraphs = taught_part(shipped.get(name, shipped["en"])).paragraphs
        hosts = [paragraph for paragraph in paragraphs if marks(paragraph.text)]
        plain = unambiguous_terms(language)
        samples += [with_term(random.choice(hosts), term, random) for term in plain * _USES_OF_A_NEW_TERM]
        parts = [word for term in plain for word in term.lower().split() if word not in listed]
        samples += [with_word(random.choice(hosts), word, random) for word in parts * _USES_OF_A_PART]
        samples += [each for _ in range(4) for each in variations(language, random, uses=2)]
    return samples


def _fitted(reader: TextReader, samples: Sequence[Sample]) -> Weights:
    taught = lessons(samples, reader.encoder.splitter)
    ends = np.cumsum([len(lesson.tags) for lesson in taught])
    words = torch.empty(ends[-1], 2 * WIDTH, dtype=torch.float16)
    encoded = reader.encoder.encode([lesson.window for lesson in taught])
    for number, states in track(encoded, "Reading the paragraphs", len(taught), console=Console(stderr=True)):
        words[ends[number] - len(states.words) : ends[number]] = torch.from_numpy(states.words)
    tags = torch.tensor([tag for lesson in taught for tag in lesson.tags])

    torch.manual_seed(0)
    head = term_head()
    head.load_state_dict(
        {name: torch.from_numpy(value) for name, value in reader.term_head.items()}, strict=False
    )
    steps = [rows for _ in range(_EPOCHS) for rows in torch.split(torch.randperm(len(tags)), 512)]
    optimiser = torch.optim.AdamW(head.parameters(), 5e-4)
    rate = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, len(steps))
    for rows in steps:
        logits = head(torch.nn.functional.dropout(words[rows].float(), 0.2))
        torch.nn.functional.cross_entropy(logits, tags[rows]).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        optimiser.zero_grad()
        rate.step()
    return {**arrays(head), "cues": spelling_weights(taught)}


def _span_f1(reader: TextReader, samples: Sequence[Sample]) -> float:
    truths = [unmark(sample.text) for sample in samples]
    readings = reader.read([Passage(text) for text, _ in truths])
    pairs = [
        (set(spans), {term.span for term in reading.terms})
        for (_, spans), reading in zip(truths, readings, strict=True)
    ]
    return span_figures(pairs)["f1"].value
