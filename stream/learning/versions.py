"""The versions of each task's model, and which of them is live."""

import hashlib
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import cast

from psycopg import Connection
from psycopg.rows import class_row
from psycopg.types.json import Jsonb
from pydantic import JsonValue

from schemas.errors import UsageError
from schemas.models import Thresholds
from schemas.values import Frozen, Task
from stream.learning import live
from stream.learning.live import Files
from stream.store.queries import queries_beside
from workers.learning.learner import Notes

SQL = queries_beside(__file__)

TASKS = cast(tuple[Task, ...], tuple(Thresholds.model_fields))

LeftOut = Mapping[str, tuple[float, float]]
"""A score and its threshold for each case that a version learnt from, given while that case was left out."""


class Errors(Frozen):
    """A stretch of video counts as one, so there may be fractions."""

    false_flags: float
    misses: float

    @property
    def total(self) -> float:
        return round(self.false_flags + self.misses, 1)


class Trial(Frozen):
    """Two versions on the same labels, each answering for what it had not learnt from."""

    against: str
    labels: float
    live: Errors
    candidate: Errors


class Version(Frozen):
    name: str
    task: Task
    files: Files = {}
    """Those that take the place of shipped ones."""
    notes: Notes = {}
    trial: Trial | None = None
    """On the labelled files that it was trained on."""
    trained_by: str | None = None
    trained_at: datetime | None = None


def all_versions(connection: Connection) -> list[Version]:
    """Each task's shipped model, as number 0, and then those that were trained."""
    trained = connection.cursor(row_factory=class_row(Version)).execute(SQL["all"]).fetchall()
    shipped = [Version(name=f"{task}-v0", task=task) for task in TASKS]
    return sorted(shipped + trained, key=lambda version: version.task)


def find_version(connection: Connection, name: str) -> Version:
    """A task's name stands for its newest version."""
    if found := [each for each in all_versions(connection) if name.strip().lower() in (each.name, each.task)]:
        return found[-1]
    raise UsageError(f"there is no version {name[:60]!r}; `mediawatch models` lists them")


def live_version(connection: Connection, task: Task) -> Version:
    return find_version(connection, _line(connection, task)[-1])


def left_out_of(connection: Connection, version: Version) -> LeftOut:
    row = connection.execute(SQL["left_out"], [version.name]).fetchone()
    return row[0] if row else {}


def store_files(transaction: Connection, folder: Path) -> Files:
    files = {}
    for path in folder.iterdir():
        content = path.read_bytes()
        files[path.name] = hashlib.sha256(content).hexdigest()
        transaction.execute(SQL["add_file"], [files[path.name], content])
    return files


def add_version(
    transaction: Connection,
    task: Task,
    files: Files,
    notes: Notes,
    by: str,
    left_out: LeftOut | None = None,
    trial: Trial | None = None,
) -> Version:
    """Keep a candidate. Nothing uses it until it is promoted."""
    transaction.execute(live.SQL["take_turn"])
    values = {
        "files": files,
        "notes": notes,
        "left_out": left_out or {},
        "trial": trial and trial.model_dump(),
    }
    row = {name: Jsonb(value) for name, value in values.items()}
    [(name,)] = transaction.execute(SQL["add"], {"task": task, "by": by, **row})
    return find_version(transaction, name)


def switch(
    transaction: Connection,
    version: Version,
    replaces: str,
    by: str,
    comparison: JsonValue,
    *,
    forced: bool = False,
    rolls_back: bool = False,
) -> None:
    transaction.execute(live.SQL["take_turn"])
    if (now := _line(transaction, version.task)[-1]) != replaces:
        raise UsageError(f"{now} was promoted meanwhile; look at `mediawatch models`, and try again")
    transaction.execute(
        SQL["promote"],
        {"task": version.task, "version": version.name, "files": Jsonb(version.files), "by": by}
        | {"comparison": Jsonb(comparison), "forced": forced, "rolls_back": rolls_back},
    )


def roll_back(transaction: Connection, task: Task, by: str) -> Version:
    """Return to the version that the live one replaced. Each call goes one further back."""
    *earlier, now = _line(transaction, task)
    if not earlier:
        raise UsageError(f"{task} uses its shipped model, so there is nothing to roll back")
    version = find_version(transaction, earlier[-1])
    switch(transaction, version, now, by, {}, rolls_back=True)
    return version


def _line(connection: Connection, task: Task) -> list[str]:
    """The versions that were promoted and not rolled back, from the shipped one to the live one."""
    line = [f"{task}-v0"]
    for version, rolls_back in connection.execute(SQL["promotions"], [task]):
        line = line[:-1] if rolls_back else [*line, version]
    return line
