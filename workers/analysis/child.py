"""A child process that calls functions for its parent."""

import ctypes
import multiprocessing
import os
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import ParamSpec, TypeVar, cast

from workers.lifetime import follow_parent

NICENESS = 15
REST_SECONDS = 3

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


class CrashError(Exception):
    """The child ended during a call."""


class Child:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()

    def call(
        self, function: Callable[Arguments, Answer], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Answer:
        """Return what the function returns there, or raise what it raises."""
        try:
            self._pipe.send((function, args, kwargs))
            answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            raise CrashError from None
        if isinstance(answer, Exception):
            raise answer
        return cast(Answer, answer)

    def lower_priority(self) -> None:
        # Each thread has a priority of its own, and hands it to the threads that it starts.
        for thread in Path(f"/proc/{self._process.pid}/task").glob("*"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, int(thread.name), NICENESS)

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def _serve(pipe: Connection) -> None:
    follow_parent()
    # Numpy's products are small here, and its idle threads would spin on the cores that the models need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    with suppress(EOFError, ConnectionError):
        while True:
            if not pipe.poll(REST_SECONDS):
                ctypes.CDLL(None).malloc_trim(0)  # glibc keeps what a large batch has freed.
            function, args, kwargs = pipe.recv()
            try:
                answer = function(*args, **kwargs)
            except Exception as error:
                answer = error
            pipe.send(answer)
