"""How fast the analysis would be if it only decoded, or only ran its networks."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import openvino

from benchmarks.compare.peers import SETTINGS, jobs_of, score_jobs
from schemas.values import Kind
from workers.analysis import scans, segments
from workers.analysis.detectors import Detectors


def limits(kind: Kind, files: Sequence[Path]) -> dict[str, float]:
    """Rates by what was timed. It leaves its clocks in place, so it needs a process of its own."""
    spent: Counter[str] = Counter()

    def clock(owner: object, attribute: str, name: str) -> None:
        function: Callable[..., object] = getattr(owner, attribute)

        def timed(*arguments: Any, **options: Any) -> object:
            started = time.perf_counter()
            answer = function(*arguments, **options)
            spent[name] += time.perf_counter() - started
            return answer

        setattr(owner, attribute, timed)

    detectors, jobs = Detectors(SETTINGS), jobs_of(kind, files)
    list(score_jobs(detectors, jobs))
    clock(scans, "decode_each", "decoding alone")
    clock(segments, "decode_each", "decoding alone")
    clock(openvino.InferRequest, "infer", "networks alone")
    count = len(list(score_jobs(detectors, jobs)))
    return {name: count / seconds for name, seconds in (spent | Counter(both=spent.total())).items()}
