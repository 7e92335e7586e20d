"""Write the demo feed. All of it is synthetic: drawn pictures, made-up brands and model-written texts."""

from importlib.resources import files
from pathlib import Path

import av
from PIL import Image

from stream.demo import drawings
from stream.demo.magazine import write_magazine

CLIP_SECONDS = 10
SMOKING_SECONDS = range(3, 7)
_RATE = 8
_WIDTH, _HEIGHT = 640, 480


def write_feed(folder: Path) -> None:
    """Write a magazine, a table of posts and a clip. Writing them again gives the same bytes."""
    folder.mkdir(parents=True, exist_ok=True)
    write_magazine(folder / "magazine.pdf")
    (folder / "posts.csv").write_bytes(files("stream.demo").joinpath("data/posts.csv").read_bytes())
    _write_clip(folder / "clip.mp4")


def _write_clip(path: Path) -> None:
    with av.open(str(path), "w") as clip:
        stream = clip.add_stream("libx264", rate=_RATE, width=_WIDTH, height=_HEIGHT, pix_fmt="yuv420p")
        for number in range(CLIP_SECONDS * _RATE):
            clip.mux(stream.encode(av.VideoFrame.from_image(_scene(number / _RATE))))
        clip.mux(stream.encode(None))


def _scene(moment: float) -> Image.Image:
    if int(moment) in SMOKING_SECONDS:
        scene, subject = Image.new("RGB", (_WIDTH, _HEIGHT), "#2b2622"), drawings.cigarette(moment)
    else:
        scene, subject = Image.new("RGB", (_WIDTH, _HEIGHT), "#8fcdf2"), drawings.sailing_boat(moment)
        scene.paste("#1f6fb2", (0, _HEIGHT * 4 // 5, _WIDTH, _HEIGHT))
    subject = subject.resize((_HEIGHT, _HEIGHT), Image.Resampling.BOX)
    scene.paste(subject, ((_WIDTH - _HEIGHT) // 2, 0), subject)
    return scene
