"""Any stream that ffmpeg reads, cut at keyframes without re-encoding."""

import re
import shutil
import subprocess
import threading
import time
from collections.abc import Generator, Iterator, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote, urlsplit

import ffmpeg

from deploy.children import Child
from deploy.programs import program
from stream.ingest.feeds.airing import MOST_AHEAD_S, SILENT_AFTER_S, air, aired_until, settle
from stream.ingest.feeds.source import Feed, FeedError, Haul, Marks

LOOK_S = 0.2
STALL_S = 15
LIST = "segments.csv"

_COMPLAINT = re.compile(r"\[(?:error|fatal)\] (.+)")
# Live RTMP states a length of zero.
_KNOWN_LENGTH = re.compile(r"\[info\] +Duration: (?!00:00:00\.00)\d")


class Cutter:
    patience_s: float = SILENT_AFTER_S

    def __init__(self, feed: Feed, address: str, options: Mapping[str, str]) -> None:
        """The options are ffmpeg's, for this input."""
        self._feed, self._address, self._options = feed, address, options

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        spool = self._feed.spool
        spool.mkdir(mode=0o700, parents=True)
        (spool / LIST).touch()
        with Child(self._command(), spool).start() as process:
            log = _Log(process, self._address)
            try:
                yield from self._segments(process, log, marks)
            finally:
                process.kill()
                log.join()
                shutil.rmtree(spool, ignore_errors=True)

    def _command(self) -> tuple[str, ...]:
        cutting = ffmpeg.input(self._address, **self._options).output(
            "%09d.mkv",
            **dict.fromkeys(("an", "sn", "dn")),
            vcodec="copy",
            map_metadata=-1,
            format="segment",
            segment_time=self._feed.settings.segment_s,
            segment_list=LIST,
            # Matroska holds any codec, and can be read up to wherever it was cut off.
            segment_format="matroska",
            segment_format_options="live=1:cluster_time_limit=500:flush_packets=1",
        )
        quiet = ("-nostdin", "-hide_banner", "-nostats", "-loglevel", "level+info")
        return tuple(cutting.compile([str(program("ffmpeg")), *quiet]))

    def _segments(self, process: subprocess.Popen[str], log: "_Log", marks: Marks) -> Iterator[Haul]:
        spool, started, last_end_s = self._feed.spool, time.time(), None
        with (spool / LIST).open() as listing:
            while True:
                has_ended = process.poll() is not None
                if log.is_recording:
                    raise FeedError("it is a recording, not a live stream; download it and send the file")
                if line := listing.readline():
                    name, start_s, end_s = line.split(",")
                    skipped_s = None if last_end_s is None else float(start_s) - last_end_s
                    yield self._haul(spool / name, float(end_s) - float(start_s), skipped_s, marks)
                    last_end_s = float(end_s)
                elif has_ended:
                    break
                elif (
                    time.time() - max(started, *(file.stat().st_mtime for file in spool.iterdir())) > STALL_S
                ):
                    log.complaint = log.complaint or "the stream sends nothing"
                    process.kill()
                    process.wait()
                else:
                    yield Haul(heard=False, rest_s=LOOK_S)
        for unfinished in spool.glob("*.mkv"):
            if last_end_s is not None and unfinished.stat().st_size:
                yield self._haul(unfinished, 0, 0, marks)
        log.join()
        # A server that replays its buffer and hangs up must not be asked again at once.
        wait_s = 5 if time.time() - started < MOST_AHEAD_S and last_end_s else 0
        raise FeedError(log.complaint or "the stream has ended", wait_s)

    def _haul(self, file: Path, seconds: float, skipped_s: float | None, marks: Marks) -> Haul:
        """`skipped_s` is the stream's own time since the segment before, or None after connecting."""
        told = datetime.fromtimestamp(file.stat().st_mtime - seconds, UTC)
        expected = aired_until(marks)
        if expected and skipped_s and skipped_s > 0.5:
            expected += timedelta(seconds=skipped_s)
        at = settle(expected, told, MOST_AHEAD_S, late_s=0 if skipped_s is None else MOST_AHEAD_S)
        media = self._feed.media.put(file)
        file.unlink()
        return air(self._feed, marks, media, at if seconds else expected or at, seconds)


class _Log(threading.Thread):
    """Reads ffmpeg's output, which quotes the address, so that none of it is shown as it is."""

    def __init__(self, process: subprocess.Popen[str], address: str) -> None:
        super().__init__(daemon=True)
        self._lines, self._address = process.stdout or (), address
        self.complaint = ""
        self.is_recording = False
        self.start()

    def run(self) -> None:
        is_guessing = False
        for line in self._lines:
            if found := _COMPLAINT.search(line):
                self.complaint = f"ffmpeg: {without_secrets(found[1], self._address)[:200]}"
            elif " for writing" in line:
                self.complaint = ""
            is_guessing |= "Estimating duration" in line
            self.is_recording |= not is_guessing and bool(_KNOWN_LENGTH.search(line))


def without_secrets(text: str, address: str) -> str:
    """Keys hide in paths and queries too, so every part of the address goes."""
    parts = urlsplit(address)
    pieces = {parts.password or "", *re.split(r"[/:@?&=#;,]", address.partition("://")[2])}
    text = re.sub(r"\w+://\S+", "…", text.replace(address, "…"))
    for piece in sorted({*pieces, *map(unquote, pieces)} - {""}, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "…", text)
    return text
