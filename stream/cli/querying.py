"""`sql`."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Annotated

from typer import Argument, Option

from schemas.errors import UsageError


def sql(
    query: Annotated[
        str, Argument(metavar="QUERY", help="One read-only statement, on the views in `audit`.")
    ],
    as_csv: Annotated[bool, Option("--csv", help="Print CSV with a header.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a row.")] = False,
) -> None:
    """Query the record."""
    from schemas.settings import load_settings
    from stream.cli.printing import print_table
    from stream.store.querying import read_only_query

    if as_csv and as_json:
        raise UsageError("choose one of --csv and --json")
    with read_only_query(load_settings(), query) as (columns, rows):
        if as_json:
            _print_json(columns, rows)
        elif as_csv:
            writer = csv.writer(sys.stdout, lineterminator="\n")
            writer.writerow(columns)
            writer.writerows([spreadsheet_cell(cell) for cell in row] for row in rows)
        else:
            print_table(columns, ([_text(cell) for cell in row] for row in rows))


def spreadsheet_cell(cell: object) -> object:
    """A post that starts like a formula must stay text when the file is opened."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else _text(cell)


def _print_json(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if repeated := {column for column in columns if columns.count(column) > 1}:
        raise UsageError(f"two columns are named {min(repeated)}; rename one with AS")
    for row in rows:
        print(_json(dict(zip(columns, row, strict=True))))


def _text(cell: object) -> object:
    return _json(cell) if isinstance(cell, dict | list | bool) else cell


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=_jsonable)


def _jsonable(value: object) -> object:
    match value:
        case Decimal():
            return int(value) if value == value.to_integral_value() else float(value)
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case bytes():
            return value.hex()
        case _:
            return str(value)
