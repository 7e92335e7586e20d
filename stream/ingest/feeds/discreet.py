"""Run ffmpeg and ffprobe on an address without showing it.

Every user of a machine can read a command line, so the address goes in on standard input.
"""

import os
import re
import subprocess
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from deploy.children import Child
from deploy.programs import program

_COMPLAINT = re.compile(r"\[(?:error|fatal)\] (.+)")


class Run(threading.Thread):
    """A program that has started. The thread reads its output."""

    def __init__(self, process: subprocess.Popen[str], address: str) -> None:
        super().__init__(daemon=True)
        self.process, self._address = process, address
        self.said: deque[str] = deque(maxlen=1_000)
        """Its last lines, which quote the address."""
        self.complaint = ""
        """Its last error, fit to be shown."""
        self.start()

    def run(self) -> None:
        for line in self.process.stdout or ():
            self.said.append(line)
            if found := _COMPLAINT.search(line):
                self.complaint = f"ffmpeg: {without_secrets(found[1], self._address)[:200]}"
            elif " for writing" in line:
                self.complaint = ""


@contextmanager
def running(
    name: Literal["ffmpeg", "ffprobe"], arguments: Sequence[str], folder: Path, address: str, told: str
) -> Iterator[Run]:
    """`told` is its standard input."""
    trust = {key: os.environ[key] for key in ("SSL_CERT_FILE", "SSL_CERT_DIR") if key in os.environ}
    child = Child((program(name), "-hide_banner", "-loglevel", "level+info", *arguments), folder, trust)
    with child.start() as process:
        run = Run(process, address)
        try:
            assert process.stdin
            with suppress(BrokenPipeError), process.stdin:
                process.stdin.write(told)
            yield run
        finally:
            process.kill()
            run.join()


def without_secrets(text: str, address: str) -> str:
    """Keys hide in paths and queries too, so every part of the address goes."""
    parts = urlsplit(address)
    pieces = {parts.password or "", *re.split(r"[/:@?&=#;,]", address.partition("://")[2])}
    text = text.replace(address, "…")
    for piece in sorted({*pieces, *map(unquote, pieces)} - {""}, key=len, reverse=True):
        text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "…", text)
    return re.sub(r"\S*://\S+", "…", text)
