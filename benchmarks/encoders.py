"""Pictures a second: the int8 encoders beside plain open_clip in fp32, on the same cores in the same run.

Both start from decoded video frames, so resizing counts. Run `python -m benchmarks.encoders`.
"""

import os
import time
from collections.abc import Callable
from statistics import median

import numpy as np
import open_clip
import torch
import typer
from PIL import Image

from schemas.models import ModelSettings
from workers.encoders import Encoders, ImageEncoder
from workers.encoders.backbones import CLIP, SIGLIP, Backbone, folder
from workers.encoders.calibration import calibration_pixels
from workers.encoders.images import unit
from workers.encoders.openvino import weight_bits
from workers.picture import Picture, Vectors

BATCH = 16
FRAME = (796, 448)

Embed = Callable[[list[Image.Image]], Vectors]


def plain_open_clip(backbone: Backbone, settings: ModelSettings) -> Embed:
    model, _, prepare = open_clip.create_model_and_transforms(
        f"local-dir:{folder(backbone, settings)}", image_resize_mode="squash"
    )
    model.eval()

    @torch.inference_mode()
    def embed(images: list[Image.Image]) -> Vectors:
        batches = torch.stack([prepare(image) for image in images]).split(BATCH)
        return unit(torch.cat([model.encode_image(batch) for batch in batches]).numpy())

    return embed


def ours(encoder: ImageEncoder) -> Embed:
    return lambda images: encoder.embed([Picture(image) for image in images])


def speed(embed: Embed, images: list[Image.Image]) -> float:
    start = time.perf_counter()
    embed(images)
    return len(images) / (time.perf_counter() - start)


def main(pictures: int = 64, rounds: int = 5, siglip: bool = True) -> None:
    settings = ModelSettings(backend="openvino", threads=len(os.sched_getaffinity(0)))
    torch.set_num_threads(settings.threads or 1)
    encoders, samples = Encoders(settings), calibration_pixels()
    images = [Image.fromarray(samples[n % len(samples)]).resize(FRAME) for n in range(pictures)]
    print(f"{settings.threads} threads, {weight_bits()}-bit weights, batch {BATCH}, median of {rounds}\n")
    print("| Model | open_clip fp32 | mediawatch int8 | Ratio | Mean cosine |\n|---|---|---|---|---|")
    for encoder, backbone in [(encoders.clip, CLIP), (encoders.siglip, SIGLIP)][: 1 + siglip]:
        pair = plain_open_clip(backbone, settings), ours(encoder)
        exact, rounded = (embed(images[:BATCH]) for embed in pair)
        # In turns, so that a noisy neighbour slows both.
        turns = [[speed(embed, images) for embed in pair] for _ in range(rounds)]
        plain, int8 = map(median, zip(*turns, strict=True))
        cosine = np.mean((exact * rounded).sum(axis=1))
        print(f"| {encoder.name} | {plain:.1f} | {int8:.1f} | {int8 / plain:.1f}× | {cosine:.3f} |")


if __name__ == "__main__":
    typer.run(main)
