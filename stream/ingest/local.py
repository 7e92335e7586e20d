"""`analyze`: the agents' work with no Kafka or Postgres around it."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice, tee
from pathlib import Path

from schemas.results import Result
from schemas.settings import Settings
from schemas.values import storable
from stream.ingest.files import Reading, read_file, score_recording
from stream.items import Identifier, Item, findings_of, home_key
from stream.store.media import InPlace
from stream.workbench import Arrival, Workbench
from workers.analysis.analyst import Analyst
from workers.analysis.jobs import Outcome, Rejection


def analyse_files(
    settings: Settings, files: Sequence[str], reading: Reading, show: Callable[[int, int], None]
) -> Generator[Result, None, None]:
    """Results in the order of the files. `show` is told how many steps are done, and of about how many."""
    with closing(Analyst(settings.models)) as analyst:
        bench = Workbench(settings, Identifier(home_key(settings.home)), InPlace(), analyst)
        if reading.kind == "webcam":
            for done, file in enumerate(files):
                show(done, len(files))
                yield _result(file, [score_recording(bench, Path(file), reading.origin)])
            return
        steps = _Steps(len(files), show)
        named, arrivals = tee(steps.through(bench, files, reading))
        answers = chain.from_iterable(bench.analyse(arrival for _, arrival in arrivals))
        pieces = ((file, answer) for (file, _), answer in zip(named, steps.counting(answers), strict=True))
        for file, first in pieces:
            rest = (answer for _, answer in islice(pieces, first[0].pieces - 1))
            yield _result(file, [first, *rest])


def _result(file: str, answers: Sequence[tuple[Item, Outcome]]) -> Result:
    item = answers[0][0]
    reasons = [outcome.reason for _, outcome in answers if isinstance(outcome, Rejection)]
    reason = reasons[0] if len(reasons) == len(answers) else None
    findings = [findings_of(*answer) for answer in answers]
    return Result(
        item=item.id,
        source=storable(file),
        part=item.part,
        kind=item.kind,
        status="rejected" if reason else "scored",
        reason=reason,
        detections=tuple(detection for each in findings for detection in each.detections),
        gaps=tuple(gap for each in findings for gap in each.gaps),
    )


class _Steps:
    """Counts the work as it is found: a file that is not yet opened stands for one step."""

    def __init__(self, files: int, show: Callable[[int, int], None]) -> None:
        self._done, self._total, self._show = 0, files, show

    def through(
        self, bench: Workbench, files: Sequence[str], reading: Reading
    ) -> Iterator[tuple[str, Arrival]]:
        for file in files:
            arrivals = read_file(bench, Path(file), reading)
            self._total -= 1
            while ahead := list(islice(arrivals, 10_000)):
                self._total += len(ahead)
                yield from ((file, arrival) for arrival in ahead)

    def counting(self, answers: Iterator[tuple[Item, Outcome]]) -> Iterator[tuple[Item, Outcome]]:
        for answer in answers:
            self._done += 1
            self._show(self._done, self._total)
            yield answer
