"""Advert pages a second through the scan analysis with OCR, beside RapidOCR as it comes.

python -m benchmarks.ocr LABELLED_PAGES [COUNT]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from schemas.messages import Scan, Stored
from schemas.models import ModelSettings
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Findings, Job
from workers.analysis.scans import analyse_scans
from workers.learning.examples import read_examples

BATCH = 16

Analyse = Callable[[Sequence[Path]], object]


def ours(detectors: Detectors, pages: Sequence[Path]) -> None:
    message = Scan(feed="benchmark", media=Stored(sha256="0" * 64), page=1)
    for outcome in analyse_scans(detectors, [Job(message, (page,), "all") for page in pages]):
        if not isinstance(outcome, Findings):
            raise SystemExit(outcome.reason)


def rapidocr_alone() -> Analyse:
    from rapidocr import EngineType, RapidOCR

    engines = {f"{step}.engine_type": EngineType.OPENVINO for step in ("Det", "Cls", "Rec")}
    engine = RapidOCR(params={**engines, "Global.log_level": "error"})
    return lambda pages: [engine(page) for page in pages]


def report(name: str, analyse: Analyse, pages: Sequence[Path]) -> None:
    analyse(pages[:2])
    started = time.perf_counter()
    for start in range(0, len(pages), BATCH):
        analyse(pages[start : start + BATCH])
    print(f"| {name} | {len(pages)} | {len(pages) / (time.perf_counter() - started):.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder or table of pages, labelled as adverts or not")
    parser.add_argument("count", type=int, nargs="?", default=16)
    arguments = parser.parse_args()
    examples = read_examples(arguments.pages)
    adverts = [example.path for example in examples if example.path and example.label][: arguments.count]
    detectors = Detectors(ModelSettings(backend="openvino"))
    print("| | Pages | Pages a second |\n|---|---|---|")
    report("mediawatch, all detectors", partial(ours, detectors), adverts)
    report("RapidOCR on OpenVINO alone", rapidocr_alone(), adverts)


if __name__ == "__main__":
    main()
