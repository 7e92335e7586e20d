"""An image tower run by torch: the reference on a CPU, and in half precision on CUDA."""

from typing import Literal

import torch

from workers.encoders.pixels import Pixels
from workers.encoders.towers import ImageTower
from workers.picture import Vectors

Device = Literal["cpu", "cuda"]
PRECISIONS: dict[Device, torch.dtype] = {"cpu": torch.float32, "cuda": torch.float16}


def best_device() -> Device:
    return "cuda" if torch.cuda.is_available() else "cpu"


class TorchBackend:
    def __init__(self, tower: ImageTower, device: Device) -> None:
        self.batch_size = 128 if device == "cuda" else 16
        self._tower = tower.to(device, PRECISIONS[device])
        self._device = device

    @torch.inference_mode()
    def encode(self, pixels: Pixels, outputs: int = 1) -> list[Vectors]:
        results = self._tower(torch.from_numpy(pixels).to(self._device))
        return [result.float().cpu().numpy() for result in results[:outputs]]
