"""Deep features: the last layer of a pretrained CNN, which is not fine-tuned."""

import timm
import torch
from PIL.Image import Image

from schemas.models import ModelSettings
from workers.picture import Vectors
from workers.smoking.cnn import pretrained_cnn


class DeepFeatures:
    def __init__(self, cnn: str, settings: ModelSettings) -> None:
        self._network = pretrained_cnn(cnn, settings).network.cpu()
        self._network.reset_classifier(0)
        squashed = timm.data.resolve_model_data_config(self._network) | {"crop_mode": "squash", "crop_pct": 1}
        self._prepare = timm.data.create_transform(**squashed)

    @torch.inference_mode()
    def extract(self, image: Image) -> Vectors:
        features: Vectors = self._network(self._prepare(image)[None])[0].numpy()
        return features
