"""Find the zeros that a bad disk or an unfinished download leaves inside an H.264 or HEVC frame.

Decoders paint them as a smear and report nothing. Neither codec allows a run of zeros inside a unit of its
stream, only as padding after one.
"""

from collections.abc import Iterator

from av.video.codeccontext import VideoCodecContext

_WIPE = bytes(128)
_START_CODE = b"\0\0\1"
_LENGTH_SIZE_AT = {"h264": 4, "hevc": 21}
"""Where each codec's configuration record says how many bytes a unit's length takes."""


def is_wiped(frame: bytes, decoder: VideoCodecContext) -> bool:
    if decoder.name not in _LENGTH_SIZE_AT or _WIPE not in frame:
        return False
    return any(_WIPE in unit.rstrip(b"\0") for unit in _units(frame, decoder))


def _units(frame: bytes, decoder: VideoCodecContext) -> Iterator[bytes]:
    record, place = decoder.extradata or b"", _LENGTH_SIZE_AT[decoder.name]
    if len(record) <= place or record[0] != 1:
        yield from frame.split(_START_CODE)
        return
    size, end = 1 + record[place] % 4, 0
    while end < len(frame):
        start = end + size
        end = start + int.from_bytes(frame[end:start], "big")
        yield frame[start:end]
