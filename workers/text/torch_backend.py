"""The network run by torch: the reference on a CPU, and in half precision on CUDA."""

from collections.abc import Callable
from pathlib import Path

import torch

from schemas.models import ModelSettings
from workers.encoders.backbones import XLM_ROBERTA, folder
from workers.encoders.torch_backend import PRECISIONS, best_device
from workers.picture import Vectors
from workers.text.network import load_network


def load(adapter: Path, settings: ModelSettings) -> Callable[[Vectors], Vectors]:
    if settings.threads:
        torch.set_num_threads(settings.threads)
    device = best_device()
    network = load_network(folder(XLM_ROBERTA, settings), adapter).to(device, PRECISIONS[device])

    @torch.inference_mode()
    def run(embedded: Vectors) -> Vectors:
        batch = torch.from_numpy(embedded).to(device, PRECISIONS[device])
        states: Vectors = network(batch).float().cpu().numpy()
        return states

    return run
