"""The published method's classifier: any timm network, fine-tuned on labelled pictures."""

import sys
from pathlib import Path

import numpy as np
import timm
import torch
from rich.console import Console
from rich.progress import track
from torchvision.transforms import v2

from schemas.errors import ServiceError, UsageError
from schemas.models import ModelSettings
from workers.encoders.backbones import Backbone, folder
from workers.encoders.pixels import SIDE, Pixels
from workers.encoders.torch_backend import best_device

_PAPERS_CNN = "efficientnet_b5.sw_in12k_ft_in1k"
_STAND_IN = "resnet50.a1_in1k"
_WEIGHTS = "model.safetensors"
_BATCH = 16
_LEARNING_RATE = 1e-3


class Cnn:
    def __init__(self, name: str, settings: ModelSettings, weights: Path | None = None) -> None:
        """`weights` are timm's pretrained ones. Without them, the network waits for its state."""
        if settings.threads:
            torch.set_num_threads(settings.threads)
        self.name = name
        self._device = best_device()
        self.network = timm.create_model(
            name,
            pretrained=bool(weights),
            pretrained_cfg_overlay={"file": str(weights)} if weights else None,
            num_classes=1,
            img_size=SIDE if timm.get_pretrained_cfg(name).fixed_input_size else None,
        )
        self.network.to(self._device).eval()
        self._normalise = v2.Normalize(
            self.network.pretrained_cfg["mean"], self.network.pretrained_cfg["std"]
        )

    @torch.inference_mode()
    def probability(self, pixels: Pixels) -> float:
        """Of one picture: alone, its score cannot depend on a batch."""
        return float(self.network(self._normalise(self._channels(pixels[None]))).sigmoid())

    def fine_tune(self, pixels: Pixels, labels: list[bool], epochs: int) -> None:
        augment = v2.Compose(
            [v2.RandomResizedCrop(SIDE, scale=(0.6, 1)), v2.RandomHorizontalFlip(), v2.ColorJitter(0.3, 0.3)]
        )
        targets = torch.tensor(labels, dtype=torch.float32, device=self._device)
        per_epoch = -(-len(labels) // _BATCH)
        batches = [
            rows for _ in range(epochs) for rows in torch.randperm(len(labels)).tensor_split(per_epoch)
        ]
        optimiser = torch.optim.AdamW(self.network.parameters())
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=len(batches))
        self.network.train()
        for rows in track(batches, "Fine-tuning", console=Console(stderr=True), transient=True):
            pictures = torch.stack([augment(picture) for picture in self._channels(pixels[rows.numpy()])])
            logits = self.network(self._normalise(pictures))[:, 0]
            optimiser.zero_grad()
            torch.autograd.backward(
                torch.nn.functional.binary_cross_entropy_with_logits(logits, targets[rows])
            )
            optimiser.step()
            schedule.step()
        self.network.eval()

    def _channels(self, pixels: Pixels) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(pixels)).to(self._device).permute(0, 3, 1, 2) / 255


def pretrained_cnn(name: str | None, settings: ModelSettings) -> Cnn:
    """Unnamed, the paper's network, or a ResNet where that cannot be had."""
    if name:
        return Cnn(name, settings, _download(name, settings))
    try:
        return pretrained_cnn(_PAPERS_CNN, settings)
    except (ServiceError, UsageError):
        print(f"{_PAPERS_CNN} cannot be had, so {_STAND_IN} takes its place.", file=sys.stderr)
        return pretrained_cnn(_STAND_IN, settings)


def _download(name: str, settings: ModelSettings) -> Path:
    if not any(name in (known, known.partition(".")[0]) for known in timm.list_pretrained()):
        raise UsageError(f"`{name}` is no pretrained timm model; name one such as {_STAND_IN}")
    backbone = Backbone(timm.get_pretrained_cfg(name).hf_hub_id, "main", (_WEIGHTS,))
    return folder(backbone, settings) / _WEIGHTS
