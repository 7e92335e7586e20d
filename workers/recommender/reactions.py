"""From a pair of frames to a reaction."""

import hashlib
import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from PIL.Image import Image
from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.encoders.backbones import Backbone
from workers.encoders.openvino import load_int8, weight_bits
from workers.encoders.pixels import Pixels
from workers.learning.trained import digest
from workers.picture import Vectors
from workers.recommender import expression, faces
from workers.recommender.model import RatingModel, change_between
from workers.recommender.running import Reaction

if TYPE_CHECKING:
    from openvino import Model

RESNET = Backbone("timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf", ("model.safetensors",))
FRAME_SIDE = 360
NO_FACE, SEVERAL_FACES = "no face", "several faces"

_MOST_KEYPOINTS = 255
_LOWES_RATIO = 0.75


@dataclass(frozen=True)
class Look:
    """The one face in a frame. It lives in memory only, until the next frame has been compared with it."""

    crop: Pixels
    expression: float
    keypoints: Any


def encoder_of(model: RatingModel) -> tuple[str, dict[str, JsonValue]]:
    """The id and the recipe of whatever could change a viewing's stored features."""
    recipe: dict[str, JsonValue] = {
        "faces": faces.RECIPE,
        "expression": digest(expression.SHIPPED),
        "backbone": str(RESNET),
        "network": model.network,
        "precision": {"type": "int8", "weight_bits": weight_bits()},
    }
    return f"change-{hashlib.sha256(json.dumps(recipe).encode()).hexdigest()[:12]}", recipe


class ReactionReader:
    def __init__(self, settings: ModelSettings, model: RatingModel | None = None) -> None:
        model = model or RatingModel.in_use(settings)
        self._head = model.head
        self.encoder, recipe = encoder_of(model)
        self._recipe = recipe | {"head": digest(model.path) if model.path else "prior"}
        self._finder, self._expression = faces.FaceFinder(settings), expression.Expression.shipped()
        # One thread: on work this small, a second only spins, and takes a core from the other agents.
        cv2.setNumThreads(1)
        alone = settings.model_copy(update={"threads": 1})
        self._network = load_int8("resnet18-change", recipe, lambda: _build(model, settings), alone)
        self._sift, self._matcher = cv2.SIFT.create(_MOST_KEYPOINTS), cv2.BFMatcher()

    def look(self, frame: Image) -> Look | str:
        """The face, or why there is none to rate. Of several, nobody can tell which has consented."""
        found = self._finder.find(np.asarray(frame))
        if len(found) != 1:
            return SEVERAL_FACES if found else NO_FACE
        grey = cv2.equalizeHist(cv2.cvtColor(found[0].crop, cv2.COLOR_RGB2GRAY))
        _, keypoints = self._sift.detectAndCompute(grey, None)
        return Look(found[0].crop, self._expression.valence(found[0].landmarks), keypoints)

    def react(self, look: Look, previous: Look | str | None) -> Reaction:
        change, matches = None, 0
        if isinstance(previous, Look):
            change = self.encode(change_between(previous.crop, look.crop))
            matches = self._matches(previous, look)
        lift = self._head.lift(look.expression, change)
        return Reaction(lift, look.expression, change, matches, self.encoder, self._recipe)

    def encode(self, change: Pixels) -> Vectors:
        features: Vectors = self._network(change[None])[0][0]
        return features

    def _matches(self, previous: Look, look: Look) -> int:
        if previous.keypoints is None or look.keypoints is None or len(look.keypoints) < 2:
            return 0
        pairs = self._matcher.knnMatch(previous.keypoints, look.keypoints, k=2)
        return min(
            sum(best.distance < _LOWES_RATIO * second.distance for best, second in pairs), _MOST_KEYPOINTS
        )


def _build(model: RatingModel, settings: ModelSettings) -> "Model":
    from workers.recommender.network import build_int8

    return build_int8(model.network_weights(), settings)
