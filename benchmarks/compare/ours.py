"""mediawatch as its users call it: `analyze`, `run` and HTTP. Each has a first round that is not timed."""

import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args
from uuid import UUID

import httpx
import psycopg

from benchmarks.compare.rounds import Round, Verdict, verdicts_of
from benchmarks.compare.workloads import first_quarters, fresh_copies
from schemas.results import Result
from schemas.values import Kind
from stream.console import address
from stream.store.database import database_url
from stream.store.presence import running_agents
from stream.store.results import results
from tests.sites import Site, eventually

FEED = "benchmark"
_BURST_S = 0.15
"""`analyze` prints a whole batch within this time."""
_STREAMED_COPIES = 2
"""Unlike a round of `analyze`, a streamed one starts and ends with idle agents. A longer one is steadier."""
_IDLE = "SELECT true WHERE NOT EXISTS (SELECT FROM state.pending)"
_SPAN = """
SELECT extract(epoch FROM max(finished_at) - min(received_at))::float8 FROM audit.items WHERE item = ANY(%s)
"""


@contextmanager
def installation() -> Iterator[Site]:
    with TemporaryDirectory() as folder, closing(Site(Path(folder))) as site:
        (site.folder / "mediawatch.toml").write_text(f'feeds.{FEED}.ocr = "none"\n', "utf-8")
        yield site


def _laps(site: Site, files: Sequence[Path], rounds: int, copies: int = 1) -> list[list[Path]]:
    laps = [first_quarters(2, files), *[[*files] * copies] * rounds]
    return [list(fresh_copies(lap, site.folder)) for lap in laps]


def analyze(site: Site, files: Sequence[Path], rounds: int) -> list[Round]:
    """One command takes all rounds, and the times at which it prints tell them apart."""
    laps = _laps(site, files, rounds)
    call = ["analyze", "--json", "--feed", FEED, *(file for lap in laps for file in lap)]
    command = site.start(*call, stdout=subprocess.PIPE)
    printed = [(time.perf_counter(), line) for line in command.stdout]
    assert command.wait() == 0
    scored = [(at, Result.model_validate_json(line)) for at, line in printed]
    done = [(at, verdict) for at, result in scored for verdict in verdicts_of(result.detections)]
    finished, begin = [], None
    for lap in laps:
        own = [(at, result) for at, result in scored if Path(result.source) in lap]
        burst = [at for at, _ in done if at <= own[-1][0] + _BURST_S]
        end = len(burst), burst[-1]
        if begin and end > begin:
            rate = (end[0] - begin[0]) / (end[1] - begin[1])
            finished.append(Round(rate, _verdicts([result for _, result in own])))
        begin = end
    return finished


class Running:
    """`mediawatch up`. A round lasts from the first item's acceptance to the last one's record."""

    def __init__(self, site: Site, connection: psycopg.Connection, client: httpx.Client) -> None:
        self._site, self._connection, self._client = site, connection, client

    def run(self, files: Sequence[Path], rounds: int) -> list[Round]:
        return [self.run_once(lap) for lap in _laps(self._site, files, rounds, _STREAMED_COPIES)][1:]

    def http(self, files: Sequence[Path], rounds: int) -> list[Round]:
        laps = _laps(self._site, files, rounds, _STREAMED_COPIES)
        return [self._round(self._upload(lap)) for lap in laps][1:]

    def run_once(self, files: Sequence[Path]) -> Round:
        return self._round([UUID(line["item"]) for line in self._site.lines("run", "--feed", FEED, *files)])

    def _upload(self, files: Sequence[Path]) -> list[UUID]:
        answers = (
            self._client.post(
                "/api/files", params={"name": file.name, "feed": FEED}, content=file.read_bytes()
            )
            for file in files
        )
        return [
            UUID(each["item"]) for answer in answers for each in answer.raise_for_status().json()["items"]
        ]

    def _round(self, items: list[UUID]) -> Round:
        eventually(lambda: self._connection.execute(_IDLE).fetchone(), 3600)
        [(seconds,)] = self._connection.execute(_SPAN, [items])
        found = results(self._connection, items)
        verdicts = _verdicts([found[item] for item in items])
        return Round(len(verdicts) / seconds, verdicts)


@contextmanager
def running(site: Site) -> Iterator[Running]:
    site.start("up", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with httpx.Client(base_url=address(site.settings), timeout=600, trust_env=False) as client:
        eventually(lambda: _answers(client))
        token = site.call("tokens", "create", FEED, "--role", "sender").stdout.strip()
        client.headers["Authorization"] = f"Bearer {token}"
        with database_url(site.settings) as url, psycopg.connect(url, autocommit=True) as connection:
            eventually(lambda: running_agents(connection) == set(get_args(Kind)))
            yield Running(site, connection, client)


def _answers(client: httpx.Client) -> bool:
    try:
        return bool(client.get("/"))
    except httpx.TransportError:
        return False


def _verdicts(scored: Sequence[Result]) -> list[Verdict]:
    return [verdict for result in scored for verdict in verdicts_of(result.detections)]
