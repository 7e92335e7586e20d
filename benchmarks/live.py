"""Live HLS channels on loopback, watched by `mediawatch up`: how soon an alert comes, and how many it holds.

python -m benchmarks.live DATA [--alerts 5] [--bulk-minutes 0] [--channels 35] [--seconds 600]

DATA is the folder of public data. The channels air the video of `benchmarks.compare`, in segments of 6 s.
The server that publishes them shares the machine.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import ffmpeg
import numpy as np
import psutil

from benchmarks.compare.workloads import WORKLOADS
from deploy.programs import program
from tests.publishers import Channel, drawn_segment, website
from tests.receivers import SECRET, Inbox, receiving
from tests.sites import Site, eventually

SEGMENT_S = 6
SEGMENT = timedelta(seconds=SEGMENT_S)
HEARD = "SELECT count(DISTINCT feed) FROM audit.items WHERE aired_at >= %s"
DELAYS = """
SELECT extract(epoch FROM coalesce(finished_at, now()) - aired_at - %s)::float8
FROM audit.items WHERE aired_at >= %s ORDER BY aired_at
"""


class Studio:
    def __init__(self, channels: list[Channel], footage: list[bytes]) -> None:
        self.channels, self._footage, self._serial = channels, cycle(footage), count()

    def air(self, channel: Channel, ends_at: datetime, content: bytes | None = None) -> None:
        """Publish a segment at the moment that it ends."""
        time.sleep(max(0, (ends_at - datetime.now(UTC)).total_seconds()))
        # A numbered null packet makes each file new, so that no store or cache has seen it.
        unique = (content or next(self._footage)) + b"\x47\x1f\xff\x10" + next(self._serial).to_bytes(184)
        channel.publish(unique, SEGMENT_S, ends_at - SEGMENT)

    def rounds(self, load: int) -> Iterator[datetime]:
        """Each step airs a segment on that many channels, evenly spaced, and gives when the next begins."""
        ends_at = datetime.now(UTC)
        while True:
            for channel in self.channels[:load]:
                self.air(channel, ends_at)
                ends_at += SEGMENT / load
            yield ends_at


def broadcast_segments(minute: Path, folder: Path) -> list[bytes]:
    cutting = ffmpeg.input(minute).output(
        str(folder / "%d.ts"), c="copy", f="segment", segment_time=SEGMENT_S
    )
    cutting.run([str(program("ffmpeg")), "-v", "error"])
    return [path.read_bytes() for path in sorted(folder.glob("*.ts"))]


@contextmanager
def watched(folder: Path, channels: Sequence[Channel], inbox: Inbox) -> Iterator[Site]:
    feeds = "".join(f'feeds.tv-{number}.video = "{each.url}"\n' for number, each in enumerate(channels))
    receiver = f'alerts.receivers.desk = {{ webhook = "{inbox.url}", secret = "{SECRET}" }}\n'
    (folder / "mediawatch.toml").write_text(feeds + receiver + 'alerts.rules.tv.feeds = ["tv-0"]\n', "utf-8")
    with closing(Site(folder)) as site:
        site.start("up", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        yield site


def alert_delays(studio: Studio, inbox: Inbox, smoking: bytes, alerts: int) -> list[float]:
    """Every segment ends in smoking, after enough clean seconds to make it a new incident."""

    def told() -> int:
        return sum(body["type"] == "smoking" for body in inbox.bodies)

    delays, start = [], datetime.now(UTC) + SEGMENT
    for number in range(alerts):
        before, ends_at = told(), start + number * SEGMENT
        studio.air(studio.channels[0], ends_at, smoking)
        while told() == before:
            time.sleep(0.01)
        delays.append((datetime.now(UTC) - ends_at).total_seconds())
    return delays


def send_recording(site: Site, minute: Path, minutes: int) -> None:
    path = site.folder / "recording.mp4"
    looped = ffmpeg.input(minute, stream_loop=minutes - 1)
    looped.output(str(path), c="copy").run([str(program("ffmpeg")), "-v", "error"])
    site.call("send", path)


def hold(site: Site, studio: Studio, load: int, seconds: int) -> bool:
    """Print the median delay from a segment's end to its record, in each third. Did it stay flat?"""
    rounds, began = studio.rounds(load), datetime.now(UTC)
    # Channels that have been off air take a while to be noticed again.
    start = next(at for at in rounds if site.value(HEARD, began) >= load)
    own, _ = time.process_time(), psutil.cpu_percent()
    aired = load * len(list(islice(rounds, max(3, seconds // SEGMENT_S))))
    own, busy = (time.process_time() - own) / seconds, psutil.cpu_percent()
    time.sleep(2 * SEGMENT_S)  # What is not scored by then counts with its delay so far.
    delays = [delay for (delay,) in site.sql(DELAYS, SEGMENT, start - SEGMENT - SEGMENT / load / 2)]
    first, middle, last = (np.median(third) for third in np.array_split(delays, 3))
    is_flat = len(delays) == aired and last < min(middle + 1, 2 * SEGMENT_S)
    print(
        f"{load} channels: {'flat' if is_flat else 'NOT HELD'}. Delays of {first:.1f}, {middle:.1f} and "
        f"{last:.1f} s; {len(delays)} of {aired} segments received; cores {busy:.0f}% busy, "
        f"{own:.0%} of one in this benchmark",
        flush=True,
    )
    return bool(is_flat)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--alerts", type=int, default=5, help="how many alerts to time")
    parser.add_argument("--bulk-minutes", type=int, default=0, help="time them again behind this long a file")
    parser.add_argument("--channels", type=int, nargs="*", default=[35], help="the loads to try")
    parser.add_argument("--seconds", type=int, default=600, help="how long to hold each load")
    options = parser.parse_args()
    minute = WORKLOADS["video"].files("video", options.data.resolve(), scale=1)[0]

    with TemporaryDirectory() as name, website() as server, receiving() as inbox:
        folder = Path(name)
        channels = [Channel(server, str(number), window=5) for number in range(max([1, *options.channels]))]
        studio = Studio(channels, broadcast_segments(minute, folder))
        smoking = drawn_segment(folder / "smoking.ts", [False] * 4 + [True] * 2, (1280, 720), rate=25)
        with watched(folder, channels, inbox) as site:
            alert_delays(studio, inbox, smoking, 1)  # The services start and the models load.
            print(f"{'segment end to webhook':<34}{'median s':>10}{'worst s':>10}")
            for minutes in dict.fromkeys([0, options.bulk_minutes]):
                if minutes:
                    send_recording(site, minute, minutes)
                delays = alert_delays(studio, inbox, smoking, options.alerts)
                case = f"behind a file of {minutes} minutes" if minutes else "one channel"
                print(f"{case:<34}{statistics.median(delays):>10.2f}{max(delays):>10.2f}", flush=True)
            eventually(
                lambda: not site.sql("SELECT 1 FROM audit.items WHERE status = 'pending' LIMIT 1"), 3600
            )
            for load in options.channels:
                if not hold(site, studio, load, options.seconds):
                    break


if __name__ == "__main__":
    main()
