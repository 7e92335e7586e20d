"""Work that fails as decoders do. A child process must be able to import it."""

import faulthandler
import os
import signal
import time
from pathlib import Path

from workers.analysis import decoding


def shout(words):
    faulthandler.disable()
    for word in words:
        if word == "segfault":
            os.kill(os.getpid(), signal.SIGSEGV)
        if word == "bug":
            raise KeyError(word)
        if word == "full":
            Path("/dev/full").write_bytes(b"a model")
        if word == "hang":
            decoding.HANG_SECONDS = 0.1
            decoding.decode_each(time.sleep, [600])
        if isinstance(word, Path) and not word.exists():
            word.touch()
            os.kill(os.getpid(), signal.SIGKILL)
    return [str(word).upper() for word in words]
