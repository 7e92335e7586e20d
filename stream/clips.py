"""A few seconds of any video, in a form that browsers play. No copy is kept."""

import json
import subprocess
import tempfile
import threading
from pathlib import Path
from typing import IO

import ffmpeg

from deploy.programs import program
from schemas.errors import UnreadableError

CLIP_SECONDS = 12
TIMEOUT_SECONDS = 120

# FFmpeg gets the open file and no other way in, so a file that names others cannot open them.
_ONLY_THIS_FILE = {"protocol_whitelist": "fd"}
_PICTURE = "scale=960:540:force_original_aspect_ratio=decrease:force_divisible_by=2:reset_sar=1"
_CUTTING = threading.Semaphore(2)


def clip(path: Path, start_s: int) -> bytes:
    """An MP4 of `CLIP_SECONDS` from `start_s`, counted from the video's first frame."""
    with _CUTTING, tempfile.TemporaryFile() as cut:
        first_frame_s, is_broadcast = _probe(path)
        start = first_frame_s + start_s
        # A broadcast has no index, so a seek may land past the keyframe; and its clock may jump, which only
        # reading from the start corrects.
        lead_in = (start if start < 120 else 15) if is_broadcast else 0
        seek = {"ss": start - lead_in} if start > lead_in else {}
        command = ffmpeg.input("fd:", **_ONLY_THIS_FILE, **seek).output(
            "fd:",
            format="mp4",
            ss=lead_in,
            t=CLIP_SECONDS,
            vf=_PICTURE,
            r=25,
            vcodec="libx264",
            preset="ultrafast",
            pix_fmt="yuv420p",
            acodec="aac",
            ac=2,
            ar=48_000,
            sn=None,
            dn=None,
            map_metadata=-1,
        )
        _run(command.compile([str(program("ffmpeg")), "-nostdin", "-y"]), path, cut)
        cut.seek(0)
        return cut.read()


def _probe(path: Path) -> tuple[float, bool]:
    """How long after the file's start its first frame comes, and whether it is a broadcast stream."""
    entries = "format=start_time,format_name:stream=start_time"
    options = ["-protocol_whitelist", "fd", "-select_streams", "V", "-show_entries", entries, "-of", "json"]
    found = json.loads(_run([str(program("ffprobe")), *options, "fd:"], path, subprocess.PIPE))
    file_start = float(found["format"].get("start_time", 0))
    starts = [float(stream.get("start_time", file_start)) for stream in found["streams"]]
    return max(0, min(starts, default=0) - file_start), found["format"]["format_name"] in ("mpegts", "mpeg")


def _run(command: list[str], path: Path, output: IO[bytes] | int) -> bytes:
    with path.open("rb") as video:
        try:
            return subprocess.run(
                command,
                stdin=video,
                stdout=output,
                stderr=subprocess.DEVNULL,
                timeout=TIMEOUT_SECONDS,
                check=True,
            ).stdout
        except subprocess.SubprocessError:
            raise UnreadableError("this part of the video cannot be played; it may be damaged") from None
