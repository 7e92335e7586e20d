"""Decoding speed on one core, beside the usual ways to get the same pictures.

python -m benchmarks.decoding FILE...
"""

import argparse
import time
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path

import av
import cv2
import pypdfium2
from PIL import Image

from workers.media.kinds import sniff
from workers.media.pages import count_pages, read_page
from workers.media.pdf import is_pdf
from workers.media.sizes import reduced
from workers.media.sources import read_head
from workers.media.video import read_seconds

SIDE = 448

Reader = Callable[[Path], Iterator[object]]
"""Yields one picture for each second or page."""


def our_seconds(path: Path) -> Iterator[object]:
    # As bytes, so that no round profits from the timeline that an earlier one left in the cache.
    return read_seconds(path.read_bytes(), side=SIDE)


def pyav_seconds(path: Path) -> Iterator[object]:
    with av.open(str(path)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _, frames in groupby(container.decode(video=0), key=lambda frame: int(frame.time or 0)):
            frame = next(frames)
            yield frame.reformat(*reduced(SIDE, frame.width, frame.height), "rgb24", threads=1).to_ndarray()


def opencv_seconds(path: Path) -> Iterator[object]:
    capture = cv2.VideoCapture(str(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    due = 0
    while capture.grab():
        if capture.get(cv2.CAP_PROP_POS_MSEC) >= due:
            due += 1000
            frame = capture.retrieve()[1]
            yield cv2.resize(frame, reduced(SIDE, frame.shape[1], frame.shape[0]))
    capture.release()


def our_pages(path: Path) -> Iterator[object]:
    return (read_page(path, number + 1, side=SIDE) for number in range(count_pages(path)))


def pillow_page(path: Path) -> Iterator[object]:
    with Image.open(path) as image:
        yield image.convert("RGB").resize(reduced(SIDE, *image.size))


def pdfium_pages(path: Path) -> Iterator[object]:
    with pypdfium2.PdfDocument(path) as document:
        for page in document:
            image = page.render(scale=150 / 72).to_pil()
            yield image.resize(reduced(SIDE, *image.size))


def readers_for(path: Path) -> tuple[str, dict[str, Reader]]:
    if sniff(path) == "segment":
        return "seconds", {"mediawatch": our_seconds, "PyAV": pyav_seconds, "OpenCV": opencv_seconds}
    if is_pdf(read_head(path)):
        return "pages", {"mediawatch": our_pages, "PDFium at 150 dpi": pdfium_pages}
    return "pages", {"mediawatch": our_pages, "Pillow": pillow_page}


def rate(read: Reader, path: Path) -> float:
    """Pictures for each second of processor time."""
    start = time.process_time()
    return sum(1 for _ in read(path)) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="videos, pictures and PDFs")
    parser.add_argument("--rounds", type=int, default=5, help="the best round counts")
    call = parser.parse_args()
    cv2.setNumThreads(1)
    print("| File | Reader | Per core and second |\n|---|---|---|")
    for path in call.files:
        unit, readers = readers_for(path)
        for name, read in readers.items():
            best = max(rate(read, path) for _ in range(call.rounds))
            print(f"| {path.name} | {name} | {best:.0f} {unit} |")


if __name__ == "__main__":
    main()
