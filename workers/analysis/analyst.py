"""Decoders and models in a child process, so that a file which crashes one costs only its own item."""

import errno
import io
import logging
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import uuid4

from cachetools import FIFOCache
from PIL import Image

from schemas.errors import ServiceError, UsageError
from schemas.messages import Inline, Message, Post, Webcam
from schemas.models import ModelSettings
from schemas.panel import PanelSettings
from schemas.values import Kind
from workers.analysis.child import Child, CrashError
from workers.analysis.decoding import decode_each
from workers.analysis.jobs import Job, Outcome, Rejection
from workers.analysis.splitting import split
from workers.media.kinds import sniff

if TYPE_CHECKING:
    from workers.analysis.detectors import Detectors

Subject = TypeVar("Subject")
Answer = TypeVar("Answer")
Work = Callable[[Sequence[Subject]], list[Answer | Rejection]]

_EXHAUSTED = (errno.ENOSPC, errno.EDQUOT, errno.EMFILE, errno.ENFILE)

log = logging.getLogger(__name__)
_recent: "FIFOCache[ModelSettings, Detectors]" = FIFOCache(maxsize=32)


class Analyst:
    """Answers for each subject or rejects it. When none is to blame it raises ServiceError or UsageError."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._one_call_at_a_time = threading.Lock()
        self._closed = False
        self._child = Child()

    def close(self) -> None:
        self._closed = True
        self._child.kill()

    def lower_priority(self) -> None:
        """From now on, use only the processor time that other processes leave."""
        self._child.lower_priority()

    def sniff(self, path: Path) -> Kind | Rejection:
        return self.each(partial(decode_each, sniff), [path])[0]

    def split(self, job: Job[Message]) -> list[Message] | Rejection:
        return self.each(partial(decode_each, split), [job])[0]

    def analyse(self, jobs: Sequence[Job[Message]], models: ModelSettings | None = None) -> list[Outcome]:
        """Analyse jobs of one kind as one batch. `models` may name other heads and thresholds."""
        models = models or self._settings
        return self.each(partial(_analyse, models), jobs, jobs[0].message.kind, models)

    def rate(self, recording: Path, panel: PanelSettings) -> Outcome:
        """Analyse a whole file from a webcam as one viewing."""
        return self.each(partial(_rate, self._settings, panel), [recording], "webcam")[0]

    def each(
        self,
        work: Work[Subject, Answer],
        subjects: Sequence[Subject],
        kind: Kind = "post",
        models: ModelSettings | None = None,
    ) -> list[Answer | Rejection]:
        """Do the work on all at once. If that fails, do each alone: a hang then costs the fewest waits."""
        answers = self._try(work, subjects)
        if not isinstance(answers, Rejection):
            return answers
        if len(subjects) > 1:
            return [self.each(work, [subject], kind, models)[0] for subject in subjects]
        # Blame the subject only if a harmless one passes and this one then fails again.
        models = models or self._settings.model_copy(update={"sexism": "default", "smoking": "default"})
        if isinstance(self._try(partial(_analyse, models), [_harmless_job(kind)]), Rejection):
            raise ServiceError("the models fail even on a harmless picture; the log above says why")
        answers = self._try(work, subjects)
        return [answers] if isinstance(answers, Rejection) else answers

    def _try(
        self, work: Work[Subject, Answer], subjects: Sequence[Subject]
    ) -> list[Answer | Rejection] | Rejection:
        with self._one_call_at_a_time:
            try:
                return self._child.call(_guarded, work, subjects)
            except CrashError:
                if self._closed:
                    raise ServiceError("the analysis was stopped") from None
                self._child = Child()
                return Rejection("it crashed or hung its decoder; save it again in another format")


def _guarded(
    work: Work[Subject, Answer], subjects: Sequence[Subject]
) -> list[Answer | Rejection] | Rejection:
    try:
        return work(subjects)
    except (ServiceError, UsageError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _EXHAUSTED:
            raise ServiceError(f"the analysis cannot go on: {error}") from None
        log.exception("an analysis failed")
        return Rejection(f"its analysis failed with {type(error).__name__}; the log says more")


def _harmless_job(kind: Kind) -> Job[Message]:
    picture = io.BytesIO()
    Image.radial_gradient("L").save(picture, "PNG")
    data = picture.getvalue()
    if kind == "webcam":
        return Job(Webcam(feed="trial", viewing=uuid4(), frame=Inline(data=data)), ())
    return Job(Post(feed="trial", text="Good morning.", pictures=(Inline(data=data),)), (data,))


def _analyse(settings: ModelSettings, jobs: Sequence[Job[Any]]) -> list[Outcome]:
    from workers.analysis.kinds import ANALYSES

    return ANALYSES[jobs[0].message.kind](_detectors(settings), jobs)


def _rate(settings: ModelSettings, panel: PanelSettings, recordings: Sequence[Path]) -> list[Outcome]:
    from workers.analysis.webcam import analyse_recording

    return [analyse_recording(_detectors(settings), panel, path) for path in recordings]


def _detectors(settings: ModelSettings) -> "Detectors":
    """Those of the last few settings are kept, since feeds differ in thresholds. All share their encoders."""
    from workers.analysis.detectors import Detectors

    if settings not in _recent:
        newest = next(reversed(list(_recent.values())), None)
        _recent[settings] = newest.using(settings) if newest else Detectors(settings)
    return _recent[settings]
