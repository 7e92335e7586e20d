"""From a frame leaving a viewer to its rating being stored, and the search for neighbours.

The viewers are simulated: drawn faces at the page's size and rate, through HTTP, Kafka, the agent and
Postgres. They run on the same cores as the system.
"""

import argparse
import base64
import io
import json
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from uuid import UUID, uuid4

import numpy as np

from schemas.detections import Detection
from schemas.viewings import SAMPLE_S
from stream import console
from stream.cli.printing import print_table
from stream.panel.switching import Switch, Switcher
from stream.store.database import become_owner
from stream.system import System, open_system
from tests.panels import Seat, add_adverts, take_seat
from tests.samples import picture, write_video
from tests.sites import Site, eventually
from workers.recommender.drawing import Pose, draw_frame

STORED = """SELECT detection, item FROM record.detections JOIN record.analyses USING (analysis)
    WHERE detection > %s AND task = 'rating' ORDER BY detection"""
PAST = """WITH viewers AS (
        INSERT INTO state.viewers (viewer, link_digest, feed)
        SELECT 'simulated-' || n, int4send(n), 'simulated' FROM generate_series(1, %s) AS n RETURNING viewer
    )
    INSERT INTO state.viewings (viewer, advert, status, rating, expected, series, changed_at)
    SELECT viewer, 'advert-0', 'finished', 1 + floor(5 * random()), 3, sha512(viewer::bytea),
        now() - interval '1 day'
    FROM viewers"""


def bodies(viewer: int, samples: int) -> list[bytes]:
    """Some viewers frown, and are switched."""
    frames = [None]
    for sample in range(samples):
        frame = draw_frame(viewer, Pose(viewer % 3 - 1, sample % 3 / 4, sample / 4)).resize((480, 360))
        frame.save(jpeg := io.BytesIO(), "JPEG", quality=80)
        frames.append({"data": base64.b64encode(jpeg.getvalue()).decode()})
    events = (
        {"offset_s": k * SAMPLE_S, "frame": frames[k + 1], "previous_frame": frames[k]}
        for k in range(samples)
    )
    return [json.dumps(event).encode() for event in events]


def watch(system: System, seat: Seat, events: list[bytes], start: float) -> dict[UUID, float]:
    """When each frame was due, so that time spent waiting for the one before it counts too."""
    due = {system.identifier.item(seat.message(k)).id: start + k * SAMPLE_S for k in range(len(events))}
    with closing(HTTPConnection(urlsplit(console.address(system.settings)).netloc)) as connection:
        for event, moment in zip(events, due.values(), strict=True):
            time.sleep(max(0, moment - time.monotonic()))
            connection.request("POST", seat.address, event, {"Content-Type": "application/json"})
            response = connection.getresponse()
            answer = response.read()
            assert response.status == 202, answer
    return due


def latencies(system: System, viewers: int, samples: int) -> list[float]:
    """To when another connection first sees the rating. It looks every 10 ms."""
    plans = [(take_seat(system), bodies(viewer, samples)) for viewer in range(viewers)]
    starts = time.monotonic() + np.random.default_rng(0).uniform(0.1, 0.1 + SAMPLE_S, viewers)
    stored: dict[UUID, float] = {}
    with system.database.connection() as connection, ThreadPoolExecutor(viewers) as threads:
        [(last,)] = connection.execute("SELECT coalesce(max(detection), 0) FROM record.detections")
        watching = [
            threads.submit(watch, system, *plan, start) for plan, start in zip(plans, starts, strict=True)
        ]
        while len(stored) < viewers * samples and time.monotonic() < starts[0] + samples * SAMPLE_S + 120:
            for detection, item in connection.execute(STORED, [last]).fetchall():
                last, stored[item] = detection, time.monotonic()
            connection.commit()
            time.sleep(0.01)
    return [stored.get(item, np.inf) - due for each in watching for item, due in each.result().items()]


def searches(system: System, viewings: int) -> list[float]:
    """A whole recommendation, with all past viewings on the playing advert, after 32 seconds of it."""
    with system.database.connection() as transaction:
        become_owner(transaction)
        transaction.execute(PAST, [viewings])
        transaction.execute("ANALYZE state.viewings")
    switcher, random, seconds = Switcher(system.settings.panel), np.random.default_rng(0), []
    cause = Detection(task="rating", score=2, flagged=True, model="simulated")
    with system.database.connection() as connection:
        for _ in range(101):
            start = time.perf_counter()
            switcher.recommend(
                connection, Switch(uuid4(), "simulated-1", "advert-0", random.bytes(64), cause)
            )
            seconds.append(time.perf_counter() - start)
    return seconds[1:]  # The first reads them all into memory.


@contextmanager
def backlog(site: Site) -> Iterator[None]:
    """Keeps a segment agent busy on ten hours of video."""
    video = write_video(
        site.folder / "film.mp4", [picture(second, (640, 360)) for second in range(600)], rate=2
    )
    for copy in range(60):
        (site.folder / "films").mkdir(exist_ok=True)
        (site.folder / f"films/{copy}.mp4").write_bytes(video.read_bytes() + bytes(copy))
    site.call("send", "films", "--feed", "backlog")
    agent = site.start("agent", "segment")
    eventually(lambda: site.value("SELECT count(*) FROM record.detections WHERE task = 'smoking'"))
    yield
    assert site.value("SELECT count(*) FROM state.pending WHERE feed = 'backlog'"), "the backlog ran out"
    agent.terminate()


def row(name: str, seconds: list[float]) -> list[object]:
    return [
        name,
        len(seconds),
        *(f"{1000 * each:.0f}" for each in np.percentile(seconds, [50, 95], method="higher")),
    ]


def is_listening(system: System) -> bool:
    with (
        suppress(OSError),
        closing(HTTPConnection(urlsplit(console.address(system.settings)).netloc)) as connection,
    ):
        connection.connect()
        return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--viewers", type=int, nargs="+", default=[10, 40])
    parser.add_argument("--seconds", type=int, default=15)
    parser.add_argument("--viewings", type=int, default=100_000)
    parser.add_argument("--no-backlog", action="store_true")
    options = parser.parse_args()
    samples = int(options.seconds / SAMPLE_S)
    with (
        TemporaryDirectory() as folder,
        open_system((site := Site(Path(folder), panel__switch_below=3.2)).settings) as system,
        closing(site),
    ):
        add_adverts(
            system, site.folder, *(f"advert-{number}" for number in range(11)), seconds=options.seconds
        )
        site.start("agent", "webcam")
        site.start("console", stderr=subprocess.DEVNULL)
        eventually(lambda: is_listening(system))
        latencies(system, 1, 2)  # The models load.
        rows = [
            row(f"frame to stored rating, {n} viewers", latencies(system, n, samples))
            for n in options.viewers
        ]
        rows.append(
            row(f"recommendation, {options.viewings:,} past viewings", searches(system, options.viewings))
        )
        if not options.no_backlog:
            latencies(system, 1, 8)  # The agent reads the past viewings.
            with backlog(site):
                rows += [
                    row(f"beside a backlog, {n} viewers", latencies(system, n, samples))
                    for n in options.viewers
                ]
    print_table(["simulated viewers", "count", "median ms", "95th percentile ms"], rows)


if __name__ == "__main__":
    main()
