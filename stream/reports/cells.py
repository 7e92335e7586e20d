"""Values from the database, as cells of a table and as JSON."""

import json
from datetime import date, time, timedelta
from decimal import Decimal


def spreadsheet_cell(cell: object) -> object:
    """A post that starts like a formula must stay text when the file is opened."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else plain_cell(cell)


def plain_cell(cell: object) -> object:
    return json_text(cell) if isinstance(cell, dict | list | bool) else cell


def json_text(value: object) -> str:
    """JSON has no NaN or infinity, so they become strings, as in Postgres's own `to_json`."""
    return json.dumps(
        json.loads(json.dumps(value, default=_jsonable), parse_constant=str), ensure_ascii=False
    )


def _jsonable(value: object) -> object:
    match value:
        case Decimal():
            return int(value) if value.is_finite() and value == value.to_integral_value() else float(value)
        case date() | time():
            return value.isoformat()
        case timedelta():
            return value.total_seconds()
        case bytes():
            return value.hex()
        case _:
            return str(value)
