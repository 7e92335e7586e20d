"""Tell by its content whether a file is a scan, a video segment or posts."""

import re
from pathlib import Path
from typing import Literal

from schemas.errors import UnreadableError
from workers.media.containers import UnknownFormatError, check_video, is_playlist
from workers.media.pdf import is_pdf
from workers.media.pictures import is_animated_gif, is_picture
from workers.media.sources import read_head
from workers.media.tables import is_workbook

_CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")


def sniff(path: Path) -> Literal["scan", "post", "segment"]:
    head = read_head(path)
    if is_animated_gif(path):
        return "segment"
    if is_pdf(head) or is_picture(head):
        return "scan"
    if is_workbook(head) or (_is_text(head) and not is_playlist(head)):
        return "post"
    try:
        check_video(path)
    except UnknownFormatError as error:
        raise UnreadableError(
            "not a picture, PDF, video, table or text in a known format; convert it to one"
        ) from error
    return "segment"


def _is_text(head: bytes) -> bool:
    """Text in any encoding, so that the reader of posts can say what is wrong with it. A stray NUL may be."""
    if head.startswith(_UTF16_MARKS):
        return True
    strays = len(_CONTROL_BYTES.findall(head)) + head.count(0) / 10
    return strays <= 1 + len(head) / 200 and not head.startswith(b"YUV4MPEG2 ")
