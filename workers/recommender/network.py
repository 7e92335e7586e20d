"""The ResNet in torch, for fine-tuning and for building its int8 form. Serving never imports this."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import timm
import torch
from safetensors.torch import load_file

from schemas.models import ModelSettings
from workers.encoders.backbones import folder
from workers.encoders.openvino import convert, quantise
from workers.picture import Vectors
from workers.recommender.drawing import Pose, draw_frame
from workers.recommender.faces import FaceFinder
from workers.recommender.model import change_between
from workers.recommender.reactions import RESNET

if TYPE_CHECKING:
    from openvino import Model


class ChangeNetwork(torch.nn.Module):
    def __init__(self, weights: Mapping[str, Vectors], settings: ModelSettings) -> None:
        """With no weights, it takes ImageNet's."""
        super().__init__()
        self.resnet = timm.create_model("resnet18", num_classes=0)
        tensors = {name: torch.tensor(each) for name, each in weights.items()}
        tensors = tensors or load_file(folder(RESNET, settings) / RESNET.files[0])
        self.resnet.load_state_dict(
            {name: each for name, each in tensors.items() if not name.startswith("fc.")}
        )
        self.eval()

    def forward(self, changes: torch.Tensor) -> torch.Tensor:
        # Changes are faint. This gives them about the contrast that the network was trained on.
        features: torch.Tensor = self.resnet((changes.permute(0, 3, 1, 2).float() - 128) / 32)
        return features


def build_int8(weights: Mapping[str, Vectors], settings: ModelSettings) -> "Model":
    """Its ranges are measured on drawn faces, so that every machine builds the same."""
    finder, random = FaceFinder(settings), np.random.default_rng(0)
    frames = (draw_frame(i // 4, Pose(random.uniform(-1, 1), random.random())) for i in range(49))
    crops = [face.crop for frame in frames for face in finder.find(np.asarray(frame))]
    changes = np.stack(list(map(change_between, crops, crops[1:])))
    model = convert(ChangeNetwork(weights, settings), torch.from_numpy(changes[:2]), free_axes=[0])
    model.reshape([1, *changes.shape[1:]])
    return quantise(model, list(changes[:, None]), smoothing=-1)
