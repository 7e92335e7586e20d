"""Read a report's tables from one snapshot of the record."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from zoneinfo import ZoneInfo

from psycopg import Connection

from schemas.errors import UsageError
from stream.reports.period import Period
from stream.reports.report import Report, Row, Table
from stream.store.database import Database, one_snapshot
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

_LEVELS = {"feed", "day", "magazine", "industry"}
"""A query with subtotals leaves null those of these columns that a row is summed over."""


@dataclass(frozen=True)
class _Plan:
    title: str
    query: str
    note: str = ""
    by: Sequence[str] = ()
    tasks: Sequence[str] = ()
    undated: bool = False

    def table(self, columns: Sequence[str], rows: Sequence[Row]) -> Table:
        if self.by:
            levels = _LEVELS.intersection(columns)
            rows = [row for row in rows if {key for key in levels if row[key] is not None} == set(self.by)]
            columns = [column for column in columns if column in self.by or column not in levels]
        kept = tuple({column: row[column] for column in columns} for row in rows)
        return Table(self.title, self.note, tuple(columns), kept)


_PLANS = {
    name: _Plan(**{"query": name} | fields)
    for name, fields in tomllib.loads(Path(__file__).with_name("tables.toml").read_text("utf-8")).items()
}


def known_feeds(connection: Connection) -> list[str]:
    return [feed for (feed,) in connection.execute(SQL["feeds"])]


def gather(database: Database, period: Period, feeds: Sequence[str] = ()) -> Report:
    """With no feeds named, all of them."""
    with one_snapshot(database) as snapshot:
        chosen = {"feeds": _chosen(feeds, known_feeds(snapshot))}
        chosen["feeds_with_pages"] = [feed for (feed,) in snapshot.execute(SQL["feeds_with_pages"], chosen)]
        [reach] = snapshot.execute(SQL["reach"], chosen).fetchall()
        days = period.days(*reach)
        midnights = [period.start_of(day) for day in (*days, days[-1] + timedelta(1))]
        known = {"first_day": days[0], "last_day": days[-1], "zone": period.zone.key, "midnights": midnights}

        @cache
        def answer(query: str, undated: bool, *tasks: str) -> tuple[list[str], list[Row]]:
            since, until = (None, None) if undated else (midnights[0], midnights[-1])
            asked = {"since": since, "until": until, "tasks": list(tasks)}
            cursor = snapshot.execute(SQL[query], chosen | known | asked)
            columns = [column.name for column in cursor.description or ()]
            cells = ([_cell(value, period.zone) for value in row] for row in cursor)
            return columns, [dict(zip(columns, row, strict=True)) for row in cells]

        tables = {
            name: plan.table(*answer(plan.query, plan.undated, *plan.tasks)) for name, plan in _PLANS.items()
        }
    return Report(days, tables)


def _chosen(asked: Sequence[str], known: list[str]) -> list[str]:
    if unknown := set(asked) - set(known):
        others = f"choose from {', '.join(map(repr, known[:20]))}" if known else "the record is empty"
        raise UsageError(f"nothing has come from a feed named {min(unknown)[:200]!r}; {others}")
    return sorted(set(asked)) or known


def _cell(value: object, zone: ZoneInfo) -> object:
    match value:
        case Decimal() | float():
            return round(float(value), 6)
        case datetime():
            return value.astimezone(zone).replace(microsecond=0)
        case _:
            return value
