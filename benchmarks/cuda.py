"""The torch back end in half precision on CUDA: its agreement with the CPU, and its speed beside open_clip.

Weights are random, so that it needs no network: speed is as with real ones, and agreement is only a check of
the arithmetic. All start from 224-pixel pictures in host memory. Run `python -m benchmarks.cuda`.
"""

import copy
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import open_clip
import torch
import typer
from PIL import Image

from workers.encoders.images import unit
from workers.encoders.pixels import SIDE, squash
from workers.encoders.torch_backend import TorchBackend, best_device
from workers.encoders.towers import ImageTower
from workers.picture import Vectors

ARCHITECTURES = {"clip": "ViT-B-32-quickgelu", "siglip": "ViT-B-16-SigLIP2"}
LEAST_COSINE = 0.999

Embed = Callable[[list[Image.Image]], Vectors]


def speed(embed: Embed, images: list[Image.Image], rounds: int) -> float:
    embed(images)
    start = time.perf_counter()
    for _ in range(rounds):
        embed(images)
    return rounds * len(images) / (time.perf_counter() - start)


def compare(name: str, images: list[Image.Image], rounds: int) -> float:
    """Print a row of the table, and return the lowest cosine to the CPU's outputs."""
    device = best_device()
    model, _, prepare = open_clip.create_model_and_transforms(ARCHITECTURES[name])
    reference = TorchBackend(ImageTower(copy.deepcopy(model)), "cpu")
    backend = TorchBackend(ImageTower(copy.deepcopy(model)), device)
    model.to(device).eval()

    @torch.inference_mode()
    def plain(batch: list[Image.Image], autocast: bool) -> Vectors:
        with torch.autocast(device, enabled=autocast):
            vectors = model.encode_image(torch.stack([prepare(image) for image in batch]).to(device))
        return unit(vectors.float().cpu().numpy())

    def ours(batch: list[Image.Image]) -> Vectors:
        return unit(backend.encode(squash(batch))[0])

    pixels = squash(images[:16])
    exact, half = (unit(each.encode(pixels)[0]) for each in (reference, backend))
    cosine = float((exact * half).sum(axis=1).min())
    ways = partial(plain, autocast=False), partial(plain, autocast=True), ours
    speeds = " | ".join(f"{speed(embed, images, rounds):.0f}" for embed in ways)
    print(f"| {name} | {speeds} | {cosine:.5f} |")
    return cosine


def main(batch: int = 128, rounds: int = 10) -> None:
    torch.manual_seed(0)
    blotches = np.random.default_rng(0).integers(256, size=(batch, 14, 14, 3), dtype=np.uint8)
    images = [Image.fromarray(each).resize((SIDE, SIDE)) for each in blotches]
    card = torch.cuda.get_device_name() if best_device() == "cuda" else "No CUDA device, so the CPU"
    print(f"{card}: pictures a second, batch {batch}\n")
    print(
        "| Model | open_clip fp32 | open_clip autocast | mediawatch | Lowest cosine |\n|---|---|---|---|---|"
    )
    cosines = [compare(name, images, rounds) for name in ARCHITECTURES]
    if not all(cosine >= LEAST_COSINE for cosine in cosines):
        raise SystemExit(f"half precision strays from the CPU: a cosine is under {LEAST_COSINE}")


if __name__ == "__main__":
    typer.run(main)
