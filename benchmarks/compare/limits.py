"""How fast the analysis would be if it only decoded, or only ran its networks."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from unittest import mock

from benchmarks.compare.peers import SETTINGS, jobs_of, score_jobs
from schemas.values import Kind
from workers.analysis import scans, segments
from workers.analysis.decoding import decode_each
from workers.analysis.detectors import Detectors
from workers.cores import on_all_cores
from workers.encoders.network import Network


def limits(kind: Kind, files: Sequence[Path]) -> dict[str, float]:
    """It notes what one analysis asks of the decoders and the networks, and asks each again on all cores."""
    with (
        _noting(scans if kind == "scan" else segments, "decode_each") as decodings,
        _noting(Network, "__call__") as inferences,
    ):
        count = len(list(score_jobs(Detectors(SETTINGS), jobs_of(kind, files))))

    def decode() -> None:
        for call in decodings.call_args_list:
            decode_each(*call.args)

    def infer() -> None:
        on_all_cores(lambda call: Network.__call__(*call.args), inferences.call_args_list)

    spent = {"networks alone": _seconds(infer)}
    if decodings.called:
        spent["decoding alone"] = _seconds(decode)
        spent["both"] = sum(spent.values())
    return {name: count / seconds for name, seconds in spent.items()}


def _noting(owner: object, function: str) -> AbstractContextManager[mock.Mock]:
    return mock.patch.object(owner, function, autospec=True, side_effect=getattr(owner, function))


def _seconds(work: Callable[[], None]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
