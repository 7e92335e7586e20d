"""Composed video: labelled pictures and clips joined as shots, so that each second's label is known.

Run `python -m workers.smoking.composing --help`.
"""

import csv
import json
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path
from random import Random

import av
from PIL import ImageOps
from PIL.Image import Image, Resampling

from schemas.errors import UsageError
from workers.learning.examples import Example
from workers.learning.selection import select_examples
from workers.smoking.files import is_video, views_of
from workers.smoking.staging import FRAME

RATE = 5
SHOTS_PER_CLIP = 16
SMOKING_SHARE = 0.25
_LONGEST_SHOT_S = 20
_ZOOM_PER_FRAME = 0.002


def compose(examples: Sequence[Example], folder: Path, clips: int) -> None:
    """Write clips and their manifest. No file is used twice, and a video's label covers all its seconds."""
    chance = Random(0)
    count = clips * SHOTS_PER_CLIP
    smoking = round(SMOKING_SHARE * count)
    shots = _choose(examples, True, smoking, chance) + _choose(examples, False, count - smoking, chance)
    chance.shuffle(shots)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "manifest.csv").open("w", encoding="utf-8", newline="") as file:
        manifest = csv.writer(file)
        manifest.writerow(["path", "label", "seconds"])
        for number in range(clips):
            path = folder / f"composed-{number:03}.mp4"
            stretches = list(_stretches(_write(shots[number::clips], path, chance)))
            manifest.writerow([path.name, int(bool(stretches)), json.dumps(stretches)])


def _choose(examples: Sequence[Example], label: bool, count: int, chance: Random) -> list[Example]:
    """Real video is scarce, so it is taken first."""
    own = [example for example in examples if example.label is label]
    if len(own) < count:
        raise UsageError(f"{count} files labelled {int(label)} are needed, not {len(own)}; lower --clips")
    chance.shuffle(own)
    return sorted(own, key=is_video, reverse=True)[:count]


def _write(shots: Sequence[Example], path: Path, chance: Random) -> list[bool]:
    """Returns each second's label."""
    labels: list[bool] = []
    with av.open(path, "w") as output:
        stream = output.add_stream("libx264", RATE, {"crf": "26", "preset": "veryfast", "threads": "1"})
        stream.codec_context.width, stream.codec_context.height = FRAME
        for shot in shots:
            seconds = [view.image for view in islice(views_of(shot), _LONGEST_SHOT_S)]
            held = 1 if is_video(shot) else chance.randint(2, 5)
            for image in seconds:
                for frame in _zooming(_framed(image), held * RATE):
                    output.mux(stream.encode(av.VideoFrame.from_image(frame)))
                labels += [bool(shot.label)] * held
        output.mux(stream.encode(None))
    return labels


def _framed(image: Image) -> Image:
    """As television shows a picture of another shape: in front of a blur of itself."""
    frame = image.resize((8, 5), Resampling.BOX).resize(FRAME, Resampling.BICUBIC)
    fitted = ImageOps.contain(image, FRAME)
    frame.paste(fitted, ((frame.width - fitted.width) // 2, (frame.height - fitted.height) // 2))
    return frame


def _zooming(frame: Image, count: int) -> Iterator[Image]:
    for number in range(count):
        x, y = (side * number * _ZOOM_PER_FRAME / 2 for side in FRAME)
        yield frame.resize(FRAME, Resampling.BILINEAR, (x, y, frame.width - x, frame.height - y))


def _stretches(labels: Sequence[bool]) -> Iterator[tuple[int, int]]:
    for smoking, run in groupby(range(len(labels)), labels.__getitem__):
        if smoking:
            seconds = list(run)
            yield seconds[0], seconds[-1] + 1


def main(folder: Path, data: list[Path], where: list[str] | None = None, clips: int = 20) -> None:
    """Compose clips in FOLDER from labelled DATA, which --where narrows as in `mediawatch evaluate`."""
    try:
        compose(select_examples(data, where=where or ()), folder, clips)
    except UsageError as error:
        raise SystemExit(str(error)) from error


if __name__ == "__main__":
    import typer

    typer.run(main)
