"""The inputs, made from the public data and cached."""

import csv
import math
import random
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path

import ffmpeg
from PIL import Image

from deploy.programs import program
from schemas.cache import cache_folder
from schemas.values import Kind

CACHE = cache_folder() / "benchmarks"
A4_AT_300_DPI = (2480, 3508)
SMOKER = "smoking/mendeley-smoker-detection/train/smoking_0001.jpg"
QUARTERS = 4

_serials = count()


@dataclass(frozen=True)
class Workload:
    kind: Kind
    size: int
    """Seconds, pages or posts in a round of ours."""
    make: Callable[[Path, int, Path], None]
    """Given the public data and the size, it fills a folder, each quarter of which is like the whole."""

    def files(self, name: str, data: Path, scale: float) -> list[Path]:
        size = max(QUARTERS, round(self.size * scale))
        folder = CACHE / f"{name}-{size}"
        if not folder.exists():
            shutil.rmtree(partial_folder := folder.with_suffix(".partial"), ignore_errors=True)
            partial_folder.mkdir(parents=True)
            self.make(data, size, partial_folder)
            partial_folder.rename(folder)
        return sorted(folder.iterdir())


def first_quarters(quarters: int, files: Sequence[Path]) -> Sequence[Path]:
    return files[: math.ceil(len(files) * quarters / QUARTERS)]


def fresh_copies(files: Sequence[Path], folder: Path) -> Iterator[Path]:
    """The same content as new material, which no cache or store has seen."""
    for file in files:
        serial = next(_serials)
        copy = folder / f"{serial}{file.suffix}"
        if file.suffix == ".csv":
            _write_posts(copy, read_texts(file), f"{serial}-")
        else:  # An empty box to an MP4, and trailing bytes to the others.
            with shutil.copy(file, copy).open("ab") as end:
                end.write(b"\0\0\0\x10free" + serial.to_bytes(8))
        yield copy


def read_texts(table: Path) -> list[str]:
    with table.open(newline="", encoding="utf-8") as file:
        return [row["text"] for row in csv.DictReader(file)]


def _write_posts(table: Path, texts: list[str], prefix: str = "") -> None:
    with table.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("id", "text"), *((f"{prefix}{n}", text) for n, text in enumerate(texts))]
        )


def _posts(data: Path, size: int, folder: Path, *, joined: int = 1) -> None:
    texts = iter(read_texts(data / "sexism-text/edos/data.csv"))
    for quarter in range(QUARTERS):
        posts = [" ".join(islice(texts, joined)) for _ in range(size // QUARTERS)]
        _write_posts(folder / f"{quarter}.csv", posts)


def _pages(data: Path, size: int, folder: Path, *, as_pdf: bool = False) -> None:
    """Real magazine pages, drawn from all issues and enlarged."""
    paths = sorted((data / "ads/magazine-pages").glob("*/*.jpg"))
    random.Random(0).shuffle(paths)
    for number, path in enumerate(islice(cycle(paths), size)):
        page = Image.open(path).convert("RGB").resize(A4_AT_300_DPI)
        if as_pdf:
            issue = folder / f"{number % QUARTERS}.pdf"
            page.save(issue, append=issue.exists(), resolution=300, quality=85)
        else:
            page.save(folder / f"{number:04}.jpg", quality=85)


def _video(
    data: Path,
    size: int,
    folder: Path,
    *,
    height: int = 720,
    codec: str = "libx264",
    keyframe_s: int = 2,
    smoking: float = 0.05,
    file_s: int = 60,
) -> None:
    """Up to a minute of real footage, which ends with a smoker's portrait in front of it, and is looped."""
    seconds, minute = min(size, 60), folder / "minute.mp4"
    clips = sorted((data / "ordinary/footage").glob("*.mp4"))
    footage = ffmpeg.concat(
        *(ffmpeg.input(clip).video.filter("fps", 25).filter("setsar", 1) for clip in clips)
    )
    smoker = ffmpeg.input(data / SMOKER).filter("scale", -2, 720)
    shown = footage.overlay(smoker, x="(W-w)/2", enable=f"gte(t,{round(seconds * (1 - smoking))})")
    fixed_groups = {"x265-params": "scenecut=0:log-level=none"} if codec == "libx265" else {"sc_threshold": 0}
    command = [str(program("ffmpeg")), "-v", "error"]
    shown.filter("scale", -2, height).output(
        str(minute),
        t=seconds,
        vcodec=codec,
        preset="veryfast",
        video_bitrate=round(3e6 * (height / 720) ** 1.5),
        g=25 * keyframe_s,
        pix_fmt="yuv420p",
        **fixed_groups,
    ).run(command)
    ffmpeg.input(minute, stream_loop=max(0, size // 60 - 1)).output(
        str(folder / "%04d.mp4"), c="copy", f="segment", segment_time=file_s, reset_timestamps=1
    ).run(command)
    minute.unlink()


USUAL = {
    "video": Workload("segment", 240, _video),
    "pages": Workload("scan", 120, _pages),
    "posts": Workload("post", 1000, _posts),
}
WORKLOADS = USUAL | {
    "video-240p": Workload("segment", 240, partial(_video, height=240)),
    "video-1080p": Workload("segment", 240, partial(_video, height=1080)),
    "video-hevc": Workload("segment", 240, partial(_video, codec="libx265")),
    "video-keyframes-10s": Workload("segment", 240, partial(_video, keyframe_s=10)),
    "video-no-smoking": Workload("segment", 240, partial(_video, smoking=0)),
    "video-half-smoking": Workload("segment", 240, partial(_video, smoking=0.5)),
    "video-segments-2s": Workload("segment", 240, partial(_video, file_s=2)),
    "video-hour": Workload("segment", 3600, partial(_video, file_s=3600)),
    "pages-pdf": Workload("scan", 120, partial(_pages, as_pdf=True)),
    "posts-long": Workload("post", 80, partial(_posts, joined=15)),
}
