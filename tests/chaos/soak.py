"""Run `up` with the real models on every kind of traffic, and check that what it holds stays flat."""

import tempfile
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from threading import Thread

import psutil
import typer

from tests.chaos import books
from tests.chaos.rig import open_rig
from tests.chaos.traffic import open_traffic
from tests.deploy import running
from tests.publishers import Channel, drawn_segment, website

ROUND_SECONDS = 30
SEGMENT_SECONDS = 4
MOST_GROWTH = 0.05
MOST_EXTRA = 5
"""A count may also rise by this many, such as the files in hand at that moment."""


def soak(minutes: float = 30, posts_a_minute: int = 60):
    """The first third warms up. The last sixth is then compared with the third."""
    with tempfile.TemporaryDirectory(prefix="soak-") as name, website() as web:
        folder, channel = Path(name), Channel(web, window=15)
        feeds = f'feeds.tv.video = "{channel.url}"\nfeeds.news = {{ rss = "{web.url}/news", every_s = 20 }}'
        web.pages["/news"] = _news
        with open_rig(folder, folder, feeds) as rig, open_traffic(rig) as traffic:
            print(f"The log is {folder / 'mediawatch.log'}", flush=True)
            rig.start_up()
            for send in traffic.senders(10, 0):
                send()
            books.settle(rig, traffic.expected)  # The clock starts once the models have loaded.
            channel_is_on = Thread(target=_broadcast, args=(channel, folder, minutes * 60), daemon=True)
            channel_is_on.start()
            readings = []
            while channel_is_on.is_alive():
                due = time.monotonic() + ROUND_SECONDS
                for send in traffic.senders(posts_a_minute * ROUND_SECONDS // 60, len(readings) + 1):
                    send()
                time.sleep(max(0, due - time.monotonic()))
                readings.append(_reading(rig))
                print(*(f"{name} {value:.0f}" for name, value in readings[-1].items()), sep=", ", flush=True)
            books.settle(rig, traffic.expected)
            print(
                *rig.sql("SELECT feed, status, count(*) FROM audit.items GROUP BY 1, 2 ORDER BY 1"), sep="\n"
            )
            log = (folder / "mediawatch.log").read_text("utf-8")
    assert "starting it again" not in log, f"a restart would hide a leak:\n{log}"
    raise typer.Exit(not _is_flat(readings))


def _news(_):
    latest = int(time.time()) // 20
    items = (f"<item><guid>{n}</guid><title>Story {n}</title></item>" for n in range(latest, latest - 10, -1))
    return f'<rss version="2.0"><channel>{"".join(items)}</channel></rss>'


def _broadcast(channel, folder, seconds):
    """One segment in fifteen shows smoking."""
    clean, smoky = (drawn_segment(folder / "live.ts", [smokes] * SEGMENT_SECONDS) for smokes in (False, True))
    start = datetime.now(UTC)
    for number in range(int(seconds / SEGMENT_SECONDS)):
        at = start + timedelta(seconds=number * SEGMENT_SECONDS)
        time.sleep(max(0, (at - datetime.now(UTC)).total_seconds() + SEGMENT_SECONDS))
        channel.publish(clean if number % 15 else smoky, SEGMENT_SECONDS, at)


def _reading(rig):
    reading = Counter()
    roots = {"up": psutil.Process(rig.up.pid)} | {
        name: running.server(rig.disk / name) for name in ("postgres", "kafka")
    }
    for name, root in roots.items():
        megabytes = []
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_info()
                megabytes.append((memory.rss - memory.shared) / 1e6)
                if name == "up":
                    reading["up: open files"] += process.num_fds()
                    reading["up: threads"] += process.num_threads()
        if name == "postgres":  # Its sum rises and falls with the pools, each connection being a process.
            reading["postgres: processes"] = len(megabytes)
            reading["postgres: private MB of the largest"] = max(megabytes)
        else:
            reading[f"{name}: private MB"] = sum(megabytes)
    places = ("temporary/**/*", "home/spool/**/*", "home/**/.draft-*")
    reading["temporary files"] = sum(1 for place in places for _ in rig.disk.glob(place))
    reading["log lines"] = (rig.site.folder / "mediawatch.log").read_bytes().count(b"\n")
    return reading


def _is_flat(readings):
    sixth, is_flat = max(1, len(readings) // 6), True
    for name in readings[0]:
        early, late = (
            median(each[name] for each in part)
            for part in (readings[2 * sixth : 3 * sixth], readings[-sixth:])
        )
        has_grown = late > early * (1 + MOST_GROWTH) + MOST_EXTRA
        print(f"{name}: {early:,.0f}, then {late:,.0f}{', which is growth' * has_grown}")
        is_flat &= not has_grown
    return is_flat


if __name__ == "__main__":
    typer.run(soak)
