"""Plain and the peers: our networks on another runtime, and video through an ffmpeg-python pipe.

They borrow our heads, cascade, batching and page reading, so that they reach the same verdicts and only gain.
"""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import av
import ffmpeg
import numpy as np
from PIL import Image

from benchmarks.compare.rounds import Round, Verdict, verdicts_of
from benchmarks.compare.runtimes import PLAIN, RUNTIMES, Run, Runtime
from benchmarks.compare.workloads import first_quarters, read_texts
from deploy.programs import program
from schemas.messages import PIECE_SECONDS, Message, Post, Scan, Segment, Stored
from schemas.models import ModelSettings
from schemas.values import Kind
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Findings, Job
from workers.analysis.kinds import ANALYSES
from workers.analysis.splitting import portions, split
from workers.cores import on_all_cores, usable_cores
from workers.encoders.backbones import CLIP, SIGLIP, XLM_ROBERTA, Backbone, folder
from workers.encoders.pixels import SIDE, Pixels
from workers.learning.trained import digest
from workers.media.sizes import reduced
from workers.picture import Picture, Vectors
from workers.text.heads import WIDTH

SETTINGS = ModelSettings(backend="openvino")


def race(name: str, kind: Kind, files: Sequence[Path], rounds: int) -> list[Round]:
    """Being slower, they get a share of the files."""
    detectors = _with_runtime(RUNTIMES[name], kind)
    files = first_quarters(1 if name == PLAIN else 2, files)
    if kind == "segment":
        score = partial(_score_video, detectors, files, tuned=name != PLAIN)
    else:
        score = partial(score_jobs, detectors, jobs_of(kind, files))
    finished = []
    for _ in range(rounds):
        started = time.perf_counter()
        verdicts = list(score())
        finished.append(Round(len(verdicts) / (time.perf_counter() - started), verdicts))
    return finished


def jobs_of(kind: Kind, files: Sequence[Path]) -> list[Job[Message]]:
    if kind == "post":
        return [Job(Post(feed="peer", text=text), (), "none") for file in files for text in read_texts(file)]
    whole = (Scan if kind == "scan" else Segment)(feed="peer", media=Stored(sha256="0" * 64))
    return [Job(part, (file,), "none") for file in files for part in split(Job(whole, (file,)))]


def score_jobs(detectors: Detectors, jobs: Sequence[Job[Message]]) -> Iterator[Verdict]:
    for portion in portions(jobs, lambda job: job.message):
        for outcome in ANALYSES[portion[0].message.kind](detectors, portion):
            assert isinstance(outcome, Findings), outcome
            yield from verdicts_of(outcome.detections)


def _with_runtime(runtime: Runtime, kind: Kind) -> Detectors:
    """Each network has run once."""
    detectors = Detectors(SETTINGS)
    if kind == "post":
        text, embedded = detectors.reader.encoder, np.ones((2, 16, WIDTH), np.float32)
        run = runtime(f"text-{digest(text.adapter)[:12]}", partial(_text_network, text.adapter), embedded)
        run(embedded)
        vars(text)["_run"] = lambda batch: run(batch)[0]
        return detectors
    pixels = np.zeros((2, SIDE, SIDE, 3), np.uint8)
    for encoder, backbone in [(detectors.encoders.clip, CLIP), (detectors.encoders.siglip, SIGLIP)]:
        run = runtime(f"{encoder.name}-{backbone.revision[:12]}", partial(_image_tower, backbone), pixels)
        run(pixels)
        backend = SimpleNamespace(batch_size=10 * usable_cores(), encode=partial(_shared_out, run))
        vars(encoder)["_backend"] = backend
    return detectors


def _shared_out(run: Run, pixels: Pixels, _outputs: int) -> list[Vectors]:
    shares = on_all_cores(run, np.array_split(pixels, min(usable_cores(), len(pixels))))
    return list(map(np.concatenate, zip(*shares, strict=True)))


def _image_tower(backbone: Backbone):
    from workers.encoders.towers import ImageTower, load_model

    return ImageTower(load_model(backbone, SETTINGS))


def _text_network(adapter: Path):
    from workers.text.network import load_network

    return load_network(folder(XLM_ROBERTA, SETTINGS), adapter)


def _score_video(detectors: Detectors, files: Sequence[Path], *, tuned: bool) -> Iterator[Verdict]:
    """A peer skips the frames that nothing refers to, and decodes the next batch while it scores this one."""
    with closing(_batches(files, tuned)) as batches, ThreadPoolExecutor(1) as ahead:
        coming = ahead.submit(next, batches, None)
        while batch := coming.result():
            if tuned:
                coming = ahead.submit(next, batches, None)
            for detection in detectors.smoking.detect([batch])[0]:
                yield from verdicts_of([detection])
            if not tuned:
                coming = ahead.submit(next, batches, None)


def _batches(files: Sequence[Path], tuned: bool) -> Iterator[list[Picture]]:
    batch = []
    for file in files:
        with av.open(file) as container:
            video = container.streams.video[0]
            size = reduced(448, video.width, video.height)
        seconds = ffmpeg.input(file, skip_frame="noref" if tuned else "default").filter("fps", 1, round="up")
        raw = seconds.filter("scale", *size).output("pipe:", f="rawvideo", pix_fmt="rgb24")
        with raw.run_async([str(program("ffmpeg")), "-v", "error"], pipe_stdout=True) as pipe:
            while frame := pipe.stdout.read(3 * size[0] * size[1]):
                batch.append(Picture(Image.frombytes("RGB", size, frame)))
                if len(batch) == PIECE_SECONDS // 2:
                    yield batch
                    batch = []
    yield batch
