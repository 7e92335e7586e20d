"""Any stream that ffmpeg reads, cut at keyframes without re-encoding."""

import re
import shutil
import time
from collections.abc import Generator, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import ffmpeg

from stream.ingest.feeds import dash
from stream.ingest.feeds.airing import MOST_AHEAD_S, SILENT_AFTER_S, air, aired_until, settle
from stream.ingest.feeds.discreet import Run, running
from stream.ingest.feeds.source import Feed, FeedError, Haul, Marks
from stream.outages import patiently

LOOK_S = 0.2
STALL_S = 15
LIST = "segments.csv"
STALLED = "the stream sends nothing"

# Not `file`: a stream that names other streams must not reach this machine's own.
_PROTOCOLS = (
    "pipe,http,https,tls,tcp,udp,udplite,rtp,srtp,crypto,data,ftp,mmsh,mmst,"
    "rtmp,rtmpe,rtmps,rtmpt,rtmpte,rtmpts,ffrtmpcrypt,ffrtmphttp"
)
# Live RTMP states a length of zero.
_KNOWN_LENGTH = re.compile(r"\[info\] +Duration: (?!00:00:00\.00)\d")
# A broadcast's clock wraps and restarts, which ffmpeg does not mend behind a script. So the jumps are summed.
_JUMPS = rf"N*not(between((DTS-PREV_INDTS)*TB\,-1\,{STALL_S}))"
_EVEN_TIME = rf"st(0\,ld(0)+if({_JUMPS}\,PREV_INDTS+PREV_INDURATION-DTS));TS+ld(0)*not(eq(TS\,NOPTS))"


class Cutter:
    patience_s: float = SILENT_AFTER_S

    def __init__(self, feed: Feed, address: str) -> None:
        self._feed, self._address = feed, address

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        spool = self._feed.spool
        spool.mkdir(mode=0o700, parents=True)
        try:
            (spool / LIST).touch()
            form = self._probe()
            with running("ffmpeg", self._arguments(form), spool, self._address, self._script(form)) as run:
                yield from self._segments(run, marks)
        finally:
            shutil.rmtree(spool, ignore_errors=True)

    def _probe(self) -> str:
        """The name of the stream's format. Behind a script, ffmpeg tells neither that nor a length."""
        glance = ("-analyzeduration", "1", "-rtsp_flags", "prefer_tcp", "-protocol_whitelist", _PROTOCOLS)
        with running(
            "ffprobe", (*glance, "-/i", "pipe:"), self._feed.spool, self._address, self._address
        ) as run:
            run.join(STALL_S)
        said = "".join(run.said)
        if not (found := re.search(r"Input #0, (\w+)", said)):
            raise FeedError(run.complaint or STALLED)
        if _KNOWN_LENGTH.search(said) and "Estimating duration" not in said:
            raise FeedError("it is a recording, not a live stream; download it and send the file")
        return found[1]

    def _script(self, form: str) -> str:
        """A concat script is ffmpeg's one way to take an address from outside its command line."""
        lines = ["file '{}'".format(self._address.replace("'", r"'\''"))]
        if form == "rtsp":  # Over UDP, a camera's keyframes lose packets.
            lines += ["option rtsp_flags prefer_tcp", "option allowed_media_types video"]
        if "jpeg" in form:  # A stream of pictures has no times of its own.
            lines += ["option use_wallclock_as_timestamps 1", "option analyzeduration 1M"]
        return "\n".join(lines)

    def _arguments(self, form: str) -> list[str]:
        script = {"format": "concat", "safe": 0, "auto_convert": 0, "protocol_whitelist": _PROTOCOLS}
        pace = dash.pace(self._feed, self._address) if form == "dash" else {}
        cutting = ffmpeg.input("pipe:", **script, **pace, analyzeduration="1M").output(
            "%09d.mkv",
            **dict.fromkeys(("an", "sn", "dn")),
            vcodec="copy",
            bsf=f"setts=pts={_EVEN_TIME}:dts={_EVEN_TIME}",
            map_metadata=-1,
            format="segment",
            segment_time=self._feed.settings.segment_s,
            segment_list=LIST,
            # Matroska holds any codec, and can be read up to wherever it was cut off.
            segment_format="matroska",
            segment_format_options="live=1:cluster_time_limit=500:flush_packets=1",
        )
        return ["-nostdin", "-nostats", *cutting.get_args()]

    def _segments(self, run: Run, marks: Marks) -> Iterator[Haul]:
        spool, started, last_end_s = self._feed.spool, time.time(), None
        with (spool / LIST).open(encoding="utf-8") as listing:
            while True:
                has_ended = not run.is_alive()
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
                    run.process.kill()
                    run.join()
                    run.complaint = run.complaint or STALLED
                else:
                    yield Haul(heard=False, rest_s=LOOK_S)
        for unfinished in spool.glob("*.mkv"):
            if last_end_s is not None and unfinished.stat().st_size:
                yield self._haul(unfinished, 0, 0, marks)
        # A server that replays its buffer and hangs up must not be asked again at once.
        wait_s = 5 if time.time() - started < MOST_AHEAD_S and last_end_s else 0
        raise FeedError(run.complaint or "the stream has ended", wait_s)

    def _haul(self, file: Path, seconds: float, skipped_s: float | None, marks: Marks) -> Haul:
        """`skipped_s` is the stream's own time since the segment before, or None after connecting."""
        told = datetime.fromtimestamp(file.stat().st_mtime - seconds, UTC)
        expected = aired_until(marks)
        if expected and skipped_s and skipped_s > 0.5:
            expected += timedelta(seconds=skipped_s)
        at = settle(expected, told, MOST_AHEAD_S, late_s=0 if skipped_s is None else MOST_AHEAD_S)
        media = patiently(partial(self._feed.media.put, file), seconds=None)  # ffmpeg records meanwhile.
        file.unlink()
        return air(self._feed, marks, media, at if seconds else expected or at, seconds)
