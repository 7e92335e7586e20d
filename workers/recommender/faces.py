"""Find the face in a frame, with BlazeFace, and its landmarks, with Face Mesh. Neither says whose it is."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from schemas.models import ModelSettings
from workers.encoders.network import Network
from workers.encoders.pixels import Pixels
from workers.picture import Vectors
from workers.recommender.mediapipe import FAR, MESH, NEAR, RELEASE, face_model

CROP_SIDE = 112
RECIPE = f"{RELEASE}: {NEAR}, {FAR}, {MESH} twice; eyes level in {CROP_SIDE} pixels"
LEFT_EYE, RIGHT_EYE = [33, 133], [362, 263]
"""The landmarks of each eye's corners, as the picture shows them."""

_MESH_SIDE = 192
_LEAST_LOGIT = 0.4
"""A probability of 0.6, which is the makers' own threshold."""
_LEAST_PRESENCE = 2


@dataclass(frozen=True)
class Face:
    crop: Pixels
    """The eyes are at the same place in every crop, so that two differ by expression more than by pose."""
    landmarks: Vectors
    """468 rows of x, y and depth, in the frame's pixels."""


class _Detector:
    def __init__(self, model: Network, side: int, anchors_by_stride: dict[int, int]) -> None:
        self._model, self._side = model, side
        grids = {
            stride: np.mgrid[stride // 2 : side : stride, stride // 2 : side : stride]
            for stride in anchors_by_stride
        }
        self._anchors = np.concatenate(
            [
                grid[::-1].reshape(2, -1).T.repeat(anchors_by_stride[stride], axis=0)
                for stride, grid in grids.items()
            ]
        )

    def boxes(self, frame: Pixels) -> Vectors:
        """A row for each guess: its logit, its centre, its size, and the line from eye to eye."""
        scale = self._side / max(frame.shape[:2])
        width, height = (max(1, round(side * scale)) for side in frame.shape[1::-1])
        square = np.zeros((self._side, self._side, 3), np.float32)
        square[:height, :width] = cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA)
        shapes, logits = (output[0] for output in self._model(square[None] / 127.5 - 1))
        likely = logits[:, 0] > _LEAST_LOGIT
        shapes = shapes[likely]
        places = [shapes[:, :2] + self._anchors[likely], shapes[:, 2:3], shapes[:, 6:8] - shapes[:, 4:6]]
        return np.hstack([logits[likely], np.hstack(places) / scale]).astype(np.float32)


class FaceFinder:
    def __init__(self, settings: ModelSettings) -> None:
        # One misses a viewer who leans in, and the other a second person further back.
        self._detectors = (
            _Detector(_compile(NEAR, settings), 128, {8: 2, 16: 6}),
            _Detector(_compile(FAR, settings), 192, {4: 1}),
        )
        self._mesh = _compile(MESH, settings)

    def find(self, frame: Pixels) -> list[Face]:
        boxes = np.vstack([detector.boxes(frame) for detector in self._detectors])
        faces = []
        while len(boxes):
            best = boxes[boxes[:, 0].argmax()]
            same = np.linalg.norm(boxes[:, 1:3] - best[1:3], axis=1) <= abs(best[3]) / 2
            box, boxes = boxes[same].mean(axis=0), boxes[~same]
            if face := self._confirm(frame, box[1:3], box[3], box[4:6]):
                faces.append(face)
        return faces

    def _confirm(self, frame: Pixels, centre: Vectors, size: float, eyes: Vectors) -> Face | None:
        """The mesh must see a face too: in the detector's box, and again in the box of its own landmarks."""
        for _ in range(2):
            view = _view(centre, eyes * 1.5 * size / np.linalg.norm(eyes), _MESH_SIDE)
            points, presence = self._mesh(_cut(frame, view, _MESH_SIDE)[None].astype(np.float32) / 255)
            if presence.item() < _LEAST_PRESENCE:
                return None
            points = points.reshape(-1, 3)
            flat, depth = points[:, :2] @ view[:, :2].T + view[:, 2], points[:, 2] * 1.5 * size / _MESH_SIDE
            landmarks = np.column_stack([flat, depth]).astype(np.float32)
            left, right = landmarks[LEFT_EYE].mean(axis=0), landmarks[RIGHT_EYE].mean(axis=0)
            centre, size = (flat.min(axis=0) + flat.max(axis=0)) / 2, float(np.ptp(flat, axis=0).max())
            eyes = (right - left)[:2]
        # With depth, the distance between the eyes stays the same when the head turns.
        across = eyes * np.linalg.norm(right - left) / np.linalg.norm(eyes)
        middle = (left + right)[:2] / 2 + 0.5 * np.array([-across[1], across[0]])
        return Face(_cut(frame, _view(middle, 2.4 * across, CROP_SIDE), CROP_SIDE), landmarks)


def _view(centre: Vectors, top_edge: Vectors, side: int) -> NDArray[np.float64]:
    """The map from a square picture to the turned square of the frame that it shows."""
    x, y = top_edge / side
    turn = np.array([[x, -y], [y, x]], np.float64)
    return np.column_stack([turn, centre - turn @ [side / 2, side / 2]])


def _cut(frame: Pixels, view: NDArray[np.float64], side: int) -> Pixels:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    cut: Pixels = cv2.warpAffine(frame, view, (side, side), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cut


def _compile(name: str, settings: ModelSettings) -> Network:
    from openvino import Core

    # They are too small to gain from a second thread.
    options = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": "f32"}
    return Network(Core().compile_model(face_model(name, settings), "CPU", options))
