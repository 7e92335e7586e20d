"""Fitting one LoRA adapter for both tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from peft import get_peft_model_state_dict
from rich.console import Console
from rich.progress import track
from safetensors.torch import save_file
from torch.nn import functional

from workers.text.cues import BUCKETS
from workers.text.embeddings import Embeddings
from workers.text.heads import ADAPTER, SEXISM_HEAD, TERM_HEAD, WIDTH, Weights, save_head
from workers.text.network import SPELLING_LAYERS, Network, adapted
from workers.text.passage import FORMS
from workers.text.training.samples import Lesson
from workers.text.windows import padded, word_means

_CATEGORIES = 12
_UNKNOWN = -100  # the label that cross_entropy passes over


@dataclass(frozen=True)
class Schedule:
    rank: int = 8
    learning_rate: float = 3e-4
    """At 1e-3, EDOS can make the network collapse, so that it gives every text the same state."""
    batch_size: int = 24
    category_weight: float = 0.5
    push: float = 0
    """How far each text's embeddings are pushed the worst way, to be learnt a second time from there."""
    seed: int = 0


@dataclass(frozen=True)
class Batch:
    embedded: torch.Tensor
    word_means: torch.Tensor
    tags: torch.Tensor
    sexist: torch.Tensor
    forms: torch.Tensor
    categories: torch.Tensor


def term_head() -> torch.nn.Sequential:
    return torch.nn.Sequential(torch.nn.Linear(2 * WIDTH, 128), torch.nn.ReLU(), torch.nn.Linear(128, 3))


def arrays(head: torch.nn.Module) -> Weights:
    """With cues that weigh nothing yet."""
    learnt = {name: value.cpu().numpy() for name, value in head.state_dict().items()}
    return {**learnt, "cues": np.zeros(BUCKETS, np.float32)}


class Pupil(torch.nn.Module):
    """The network with its heads."""

    def __init__(self, backbone: Path, schedule: Schedule) -> None:
        super().__init__()
        torch.manual_seed(schedule.seed)
        self.schedule = schedule
        self.adapted = adapted(backbone, schedule.rank)
        for name, frozen in self.adapted.named_parameters():
            if "base_layer" in name:
                frozen.data = frozen.data.bfloat16()  # once, instead of at every step
        self.embeddings = Embeddings(backbone)
        self.network = Network(self.adapted.get_base_model())
        self.network.model.encoder.layer[:SPELLING_LAYERS].requires_grad_(False)
        self.sexism = torch.nn.Linear(WIDTH, 1 + len(FORMS))
        self.category = torch.nn.Linear(WIDTH, _CATEGORIES)
        self.terms = term_head()

    def fit(self, epochs: Sequence[Sequence[Lesson]]) -> None:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        self.to(device).eval()  # dropout slows a CPU down, and the texts are roughened already
        random = Random(self.schedule.seed)
        steps = [step for epoch in epochs for step in _steps(epoch, self.schedule.batch_size, random)]
        learnt = [parameter for parameter in self.parameters() if parameter.requires_grad]
        optimiser = torch.optim.AdamW(learnt, self.schedule.learning_rate, fused=True)
        rate = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate(step, len(steps)))
        for step in track(steps, "Training the adapter", console=Console(stderr=True)):
            batch = _batch(step, self.embeddings, device)
            embedded = batch.embedded.requires_grad_(bool(self.schedule.push))
            self._learn(embedded, batch)
            if embedded.grad is not None:
                worst = functional.normalize(embedded.grad * embedded.any(dim=-1, keepdim=True), dim=(1, 2))
                self._learn(embedded.detach() + self.schedule.push * worst, batch)
            torch.nn.utils.clip_grad_norm_(learnt, 1.0)
            optimiser.step()
            optimiser.zero_grad()
            rate.step()

    def save(self, folder: Path) -> None:
        """Write the adapter in half precision, and the heads that are served."""
        weights = get_peft_model_state_dict(self.adapted, save_embedding_layers=False)
        adapter = folder / ADAPTER.name
        save_file({name: value.half() for name, value in weights.items()}, adapter)
        save_head(folder / SEXISM_HEAD.name, {**arrays(self.sexism), "threshold": np.array([0.5])}, adapter)
        save_head(folder / TERM_HEAD.name, arrays(self.terms), adapter)

    def _learn(self, embedded: torch.Tensor, batch: Batch) -> None:
        with torch.autocast(embedded.device.type, torch.bfloat16):
            states = self.network(embedded)
            whole = states[:, 0, WIDTH:]
            sexism = self.sexism(whole).float()
            known = batch.sexist != _UNKNOWN
            loss = (
                functional.binary_cross_entropy_with_logits(sexism[:, 0], batch.sexist * known, known.float())
                + 0.5 * _loss(sexism[:, 1:], batch.forms)
                + self.schedule.category_weight * _loss(self.category(whole), batch.categories)
                + 0.5 * _loss(self.terms(batch.word_means @ states), batch.tags)
            )
        loss.backward()  # type: ignore[no-untyped-call]


def _rate(step: int, steps: int) -> float:
    """Up over the first twentieth, level until a third, then down to nothing."""
    return min(20 * (step + 1) / steps, 1, 1.5 * (1 - step / steps))


def _loss(logits: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """For each text, however many labels it has: a term counts the same in a long text as in a short one."""
    return functional.cross_entropy(logits.flatten(0, -2), labels.flatten(), reduction="sum") / len(labels)


def _steps(epoch: Sequence[Lesson], size: int, random: Random) -> list[list[Lesson]]:
    """Batches of about one length, in random order."""
    ordered = sorted(epoch, key=lambda lesson: len(lesson.window.tokens) + random.uniform(0, 12))
    steps = [ordered[start : start + size] for start in range(0, len(ordered), size)]
    random.shuffle(steps)
    return steps


def _batch(lessons: Sequence[Lesson], embeddings: Embeddings, device: str) -> Batch:
    tokens = padded([lesson.window for lesson in lessons])
    most = max(len(lesson.tags) for lesson in lessons)
    means = np.zeros((len(lessons), most, tokens.shape[1]), np.float32)
    tags = np.full((len(lessons), most), _UNKNOWN)
    for row, lesson in enumerate(lessons):
        if lesson.sample.marked:
            means[row, : len(lesson.tags)] = word_means(lesson.window, tokens.shape[1])
            tags[row, : len(lesson.tags)] = lesson.tags
    samples = [lesson.sample for lesson in lessons]
    columns = (
        embeddings.of(tokens),
        means,
        tags,
        np.array([_UNKNOWN if each.sexist is None else each.sexist for each in samples], np.float32),
        [_UNKNOWN if each.form is None else FORMS.index(each.form) for each in samples],
        [_UNKNOWN if each.category is None else each.category for each in samples],
    )
    return Batch(*(torch.as_tensor(column, device=device) for column in columns))
