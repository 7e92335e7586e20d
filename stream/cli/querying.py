"""`sql` and `connection`."""

import csv
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Annotated, Literal

from typer import Argument, Option

from schemas.errors import UsageError
from stream.reports.cells import json_text, plain_cell, spreadsheet_cell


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
            print_table(columns, ([plain_cell(cell) for cell in row] for row in rows))


def connection(
    role: Annotated[
        Literal["auditor", "agent"], Option(help="An agent's login may append, and is for agents' machines.")
    ] = "auditor",
    keep_open: Annotated[bool, Option("--keep-open", help="Keep the embedded database running.")] = False,
) -> None:
    """Print a connection string for psql or a BI tool, which reads the `audit` views and nothing else."""
    from schemas.settings import load_settings
    from stream.store.database import database_url, login_url
    from stream.store.querying import auditor_url

    settings = load_settings()
    with suppress(KeyboardInterrupt), (auditor_url if role == "auditor" else database_url)(settings) as url:
        print(url if role == "auditor" else login_url(url, role), flush=True)
        if not (keep_open or settings.database_url):
            print("It answers while `up` or `connection --keep-open` runs.", file=sys.stderr)
        while keep_open:
            time.sleep(3600)


def _print_json(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if repeated := {column for column in columns if columns.count(column) > 1}:
        raise UsageError(f"two columns are named {min(repeated)}; rename one with AS")
    for row in rows:
        print(json_text(dict(zip(columns, row, strict=True))))
