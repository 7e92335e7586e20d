"""The two halves of a model, as open_clip builds them."""

import logging
from collections.abc import Sequence

import open_clip
import torch

from schemas.models import ModelSettings
from workers.encoders.backbones import SIGLIP, SIGLIP_TOKENIZER, Backbone, folder
from workers.picture import Vectors


def load_model(backbone: Backbone, settings: ModelSettings) -> "open_clip.CLIP":
    if settings.threads:
        torch.set_num_threads(settings.threads)
    return open_clip.create_model(f"local-dir:{folder(backbone, settings)}", require_pretrained=True).eval()


class ImageTower(torch.nn.Module):
    """Takes bytes and normalises them itself, so that a quarter as much is copied to the device."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, model: "open_clip.CLIP") -> None:
        super().__init__()
        self.visual = model.visual
        for name in ("mean", "std"):
            self.register_buffer(name, 255 * torch.tensor(model.visual.preprocess_cfg[name]).view(3, 1, 1))
        self.eval()

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """The pictures' vectors and, from SigLIP2, the patches that they were pooled from."""
        channels = (pixels.permute(0, 3, 1, 2).to(self.mean.dtype) - self.mean) / self.std
        if not hasattr(self.visual, "trunk"):
            return (self.visual(channels),)
        patches = self.visual.trunk.forward_features(channels)
        return self.visual.head(self.visual.trunk.forward_head(patches)), patches


class TextTower:
    def __init__(self, backbone: Backbone, settings: ModelSettings) -> None:
        self._model = load_model(backbone, settings)
        if backbone == SIGLIP:
            # Its config names token ids that the tokenizer never uses, and transformers warns of them.
            logging.getLogger("transformers.configuration_utils").setLevel(logging.ERROR)
            self._tokenize = open_clip.tokenizer.HFTokenizer(
                str(folder(SIGLIP_TOKENIZER, settings)), self._model.context_length, clean="canonicalize"
            )
        else:
            self._tokenize = open_clip.tokenize

    @torch.inference_mode()
    def encode(self, prompts: Sequence[str]) -> Vectors:
        batches = self._tokenize(list(prompts)).split(32)
        return torch.cat([self._model.encode_text(tokens) for tokens in batches]).numpy()
