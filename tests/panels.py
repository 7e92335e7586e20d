"""A panel for tests: drawn faces, small adverts, and viewers who use the page's own calls."""

import base64
import io
from dataclasses import dataclass
from uuid import UUID

import numpy as np

from benchmarks.simulated_panel import scripts
from schemas.messages import Inline, Webcam
from stream.panel import catalogue, viewers, viewings
from tests.samples import write_frames, write_video
from workers.recommender.drawing import Pose, draw_frame
from workers.recommender.fitting import Rated
from workers.recommender.model import WIDTH, RatingModel
from workers.recommender.reactions import encoder_of
from workers.recommender.running import Reaction


def jpeg(*poses, looks=1):
    file = io.BytesIO()
    draw_frame(looks, *poses).save(file, "JPEG", quality=85)
    return file.getvalue()


def frames(count, smile=0.0):
    """Of one face, no two alike."""
    return [jpeg(Pose(smile, surprise=sample % 3 / 4, x=sample)) for sample in range(count)]


def frame_events(pictures):
    """As the page sends them."""
    inline = [{"data": base64.b64encode(picture).decode()} for picture in pictures]
    return [
        {"offset_s": sample / 2, "frame": frame, "previous_frame": previous}
        for sample, (previous, frame) in enumerate(zip([None, *inline], inline, strict=False))
    ]


def write_recording(path, scenes, looks=1):
    """Each scene is the poses of one half second."""
    return write_frames(path, [(k / 2, draw_frame(looks, *poses)) for k, poses in enumerate(scenes)], rate=2)


def add_adverts(system, folder, *names, seconds=20):
    path = write_video(folder / "advert.webm", seconds=seconds, rate=2, codec="libvpx")
    with system.database.connection() as transaction:
        for name in names:
            catalogue.add(transaction, path, name)


def reaction(lift=0.0, keypoint_score=40):
    """Made up, for tests that need no model."""
    return Reaction(lift, lift, np.ones(WIDTH, np.float32), keypoint_score, encoder_of(RatingModel())[0], {})


@dataclass(frozen=True)
class Seat:
    viewer: str
    link: str
    viewing: UUID
    advert: str

    @property
    def address(self):
        return f"{self.link}/viewings/{self.viewing}"

    def message(self, sample=None, **fields):
        frame = {} if sample is None else {"offset_s": sample / 2, "frame": Inline(data=b"a face")}
        return Webcam(**{"feed": "panel", "viewing": self.viewing} | frame | fields)


def take_seat(system, after=None):
    """A new viewer who has consented and begun a viewing, or the next viewing of the one `after`."""
    with system.database.connection() as transaction:
        viewer, token = (after.viewer, None) if after else viewers.invite(transaction, "panel")
        viewers.consent(transaction, viewer, "agreed")
        showing = viewings.begin(transaction, viewer)
    return Seat(viewer, after.link if after else f"/panel/{token}", showing.viewing, showing.advert)


def simulated_panel(seed=0):
    """The simulated panel, with a formula in place of drawing and the models."""
    random = np.random.default_rng(seed)
    panel = []
    for script in scripts(seed=seed):
        starts = np.abs(np.diff([pose.surprise for pose in script.poses]))
        series = bytes([0, *np.rint(random.normal(60 - 25 * starts, 4)).astype(int).tolist()])
        expression = float(np.tanh(2 * np.mean([pose.smile for pose in script.poses])))
        panel.append(
            Rated(*script.names, script.rating, series, expression, random.random(WIDTH, np.float32))
        )
    return panel
