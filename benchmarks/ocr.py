"""Pages a second through the scan analysis, decoding included, beside open_clip and RapidOCR as they come.

python -m benchmarks.pages LABELLED_PAGES [COUNT]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PIL import Image

from schemas.feeds import OcrChoice
from schemas.messages import Scan, Stored
from schemas.models import ModelSettings
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Findings, Job
from workers.analysis.scans import analyse_scans
from workers.encoders.backbones import CLIP, SIGLIP, Backbone, folder
from workers.learning.examples import read_examples

BATCH = 16

Analyse = Callable[[Sequence[Path]], object]


def ours(detectors: Detectors, ocr: OcrChoice, pages: Sequence[Path]) -> None:
    message = Scan(feed="benchmark", media=Stored(sha256="0" * 64), page=1)
    for outcome in analyse_scans(detectors, [Job(message, (page,), ocr) for page in pages]):
        if not isinstance(outcome, Findings):
            raise SystemExit(outcome.reason)


def open_clip_alone(backbone: Backbone) -> Analyse:
    """One embedding of each page, in fp32, and no detector."""
    import open_clip
    import torch

    model, prepare = open_clip.create_model_from_pretrained(f"local-dir:{folder(backbone, ModelSettings())}")

    @torch.inference_mode()
    def analyse(pages: Sequence[Path]) -> object:
        return model.eval().encode_image(torch.stack([prepare(Image.open(page)) for page in pages]))

    return analyse


def rapidocr_alone() -> Analyse:
    from rapidocr import EngineType, RapidOCR

    engines = {f"{step}.engine_type": EngineType.OPENVINO for step in ("Det", "Cls", "Rec")}
    engine = RapidOCR(params={**engines, "Global.log_level": "error"})
    return lambda pages: [engine(page) for page in pages]


def report(name: str, analyse: Analyse, pages: Sequence[Path]) -> None:
    analyse(pages[:BATCH])
    started = time.perf_counter()
    for start in range(0, len(pages), BATCH):
        analyse(pages[start : start + BATCH])
    print(f"| {name} | {len(pages)} | {len(pages) / (time.perf_counter() - started):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder or table of pages, labelled as adverts or not")
    parser.add_argument("count", type=int, nargs="?")
    arguments = parser.parse_args()
    examples = read_examples(arguments.pages)[: arguments.count]
    pages = [example.path for example in examples if example.path]
    adverts = [example.path for example in examples if example.path and example.label]
    detectors = Detectors(ModelSettings(backend="openvino"))
    print("| | Pages | Pages a second |\n|---|---|---|")
    report("mediawatch, all pages, no OCR", partial(ours, detectors, "none"), pages)
    report("mediawatch, advert pages, with OCR", partial(ours, detectors, "all"), adverts)
    report("open_clip, CLIP B/32 embedding alone", open_clip_alone(CLIP), pages)
    report("open_clip, SigLIP2 embedding alone", open_clip_alone(SIGLIP), pages)
    report("RapidOCR on OpenVINO alone, advert pages", rapidocr_alone(), adverts)


if __name__ == "__main__":
    main()
