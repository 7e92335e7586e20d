"""Live HLS channels on loopback, watched by `mediawatch up`: how soon an alert comes, and how many it holds.

python -m benchmarks.live FOOTAGE... [--alerts 5] [--bulk-minutes 0] [--channels 20 40 60 80] [--seconds 24]

The footage is made into 720p25 H.264 at 3 Mb/s, in segments of 6 s with a keyframe every 2 s.
The smoking is drawn. The server that publishes the channels shares the machine.
"""

import argparse
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import ffmpeg

from deploy.programs import program
from tests.publishers import Channel, drawn_segment, website
from tests.receivers import SECRET, Inbox, receiving
from tests.sites import Site, eventually

SEGMENT_S = 6
DELAYS = """
SELECT extract(epoch FROM coalesce(finished_at, now()) - aired_at)::float8 - duration_s
FROM audit.items WHERE feed LIKE 'tv-%%' AND aired_at >= %s ORDER BY aired_at
"""


class Studio:
    def __init__(self, channels: list[Channel], footage: list[bytes]) -> None:
        self.channels, self._footage, self._serial = channels, cycle(footage), count()

    def air(self, channel: Channel, ends_at: datetime, content: bytes | None = None) -> None:
        """Publish a segment at the moment that it ends."""
        time.sleep(max(0, (ends_at - datetime.now(UTC)).total_seconds()))
        # A numbered null packet makes each file new, so that no store or cache has seen it.
        unique = (content or next(self._footage)) + b"\x47\x1f\xff\x10" + next(self._serial).to_bytes(184)
        channel.publish(unique, SEGMENT_S, ends_at - timedelta(seconds=SEGMENT_S))


def broadcast_segments(files: Sequence[Path], folder: Path) -> list[bytes]:
    segments = []
    for number, file in enumerate(files):
        path = folder / f"{number}.ts"
        video = ffmpeg.input(file, stream_loop=-1).video.filter("scale", 1280, 720).filter("fps", 25)
        encoding = video.output(
            str(path), t=SEGMENT_S, vcodec="libx264", video_bitrate="3M", g=50, preset="fast"
        )
        encoding.run([str(program("ffmpeg")), "-v", "error"])
        segments.append(path.read_bytes())
    return segments


@contextmanager
def watched(folder: Path, channels: Sequence[Channel], inbox: Inbox) -> Iterator[Site]:
    feeds = "".join(f'feeds.tv-{number}.video = "{each.url}"\n' for number, each in enumerate(channels))
    receiver = f'alerts.receivers.desk = {{ webhook = "{inbox.url}", secret = "{SECRET}" }}\n'
    (folder / "mediawatch.toml").write_text(feeds + receiver + 'alerts.rules.tv.feeds = ["tv-0"]\n')
    with closing(Site(folder)) as site:
        site.start("up", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        yield site


def alert_delays(studio: Studio, inbox: Inbox, smoking: bytes, alerts: int) -> list[float]:
    """Every segment ends in smoking, after enough clean seconds to make it a new incident."""

    def told() -> int:
        return sum(body["type"] == "smoking" for body in inbox.bodies)

    delays, start = [], datetime.now(UTC) + timedelta(seconds=SEGMENT_S)
    for number in range(alerts):
        before, ends_at = told(), start + timedelta(seconds=number * SEGMENT_S)
        studio.air(studio.channels[0], ends_at, smoking)
        while told() == before:
            time.sleep(0.01)
        delays.append((datetime.now(UTC) - ends_at).total_seconds())
    return delays


def send_recording(site: Site, minutes: int) -> None:
    path = site.folder / "recording.mp4"
    looped = ffmpeg.input(str(site.folder / "0.ts"), stream_loop=minutes * 60 // SEGMENT_S - 1)
    looped.output(str(path), c="copy").run([str(program("ffmpeg")), "-v", "error"])
    site.call("send", path)


def hold(site: Site, studio: Studio, channels: int, seconds: int) -> tuple[float, float]:
    """The median delay from a segment's end to its record, in the second round and in the last."""
    # Channels that have been off air take a round to be noticed again.
    start, rounds = datetime.now(UTC), 1 + max(2, seconds // SEGMENT_S)
    for turn in range(rounds * channels):
        studio.air(studio.channels[turn % channels], start + timedelta(seconds=turn * SEGMENT_S / channels))
    eventually(
        lambda: len(site.sql(DELAYS, start - timedelta(seconds=SEGMENT_S + 0.01))) >= rounds * channels
    )
    eventually(lambda: not site.sql("SELECT 1 FROM audit.items WHERE status = 'pending' LIMIT 1"))
    delays = [delay for (delay,) in site.sql(DELAYS, start)]
    return statistics.median(delays[:channels]), statistics.median(delays[-channels:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("footage", nargs="+", type=Path, help="videos of ordinary scenes")
    parser.add_argument("--alerts", type=int, default=5, help="how many alerts to time")
    parser.add_argument("--bulk-minutes", type=int, default=0, help="time them again behind this long a file")
    parser.add_argument("--channels", type=int, nargs="*", default=[20, 40, 60, 80], help="the loads to try")
    parser.add_argument("--seconds", type=int, default=24, help="how long to hold each load")
    options = parser.parse_args()

    with TemporaryDirectory() as name, website() as server, receiving() as inbox:
        folder = Path(name)
        channels = [Channel(server, str(number), window=5) for number in range(max([1, *options.channels]))]
        studio = Studio(channels, broadcast_segments(options.footage, folder))
        smoking = drawn_segment(folder / "smoking.ts", [False] * 4 + [True] * 2, (1280, 720), rate=25)
        with watched(folder, channels, inbox) as site:
            alert_delays(studio, inbox, smoking, 1)  # The services start and the models load.
            print(f"{'segment end to webhook':<34}{'median s':>10}{'worst s':>10}")
            for minutes in dict.fromkeys([0, options.bulk_minutes]):
                if minutes:
                    send_recording(site, minutes)
                delays = alert_delays(studio, inbox, smoking, options.alerts)
                case = f"behind a file of {minutes} minutes" if minutes else "one channel"
                print(f"{case:<34}{statistics.median(delays):>10.2f}{max(delays):>10.2f}", flush=True)
            eventually(
                lambda: not site.sql("SELECT 1 FROM audit.items WHERE status = 'pending' LIMIT 1"), 3600
            )
            print(f"\n{'channels':<10}{'first delay s':>15}{'last delay s':>15}  lag")
            for load in options.channels:
                first, last = hold(site, studio, load, options.seconds)
                is_flat = last < min(first + 1, SEGMENT_S)
                print(f"{load:<10}{first:>15.2f}{last:>15.2f}  {'flat' if is_flat else 'grows'}", flush=True)
                if not is_flat:
                    break


if __name__ == "__main__":
    main()
