"""Columns and cells as a person reads them."""

from datetime import datetime

from stream.reports.report import Table


def heading(column: str) -> str:
    return column.removeprefix("is_").replace("percent_", "% ").replace("_", " ").capitalize()


def numeric_columns(table: Table) -> set[str]:
    return {key for key in table.columns if any(isinstance(row[key], int | float) for row in table.rows)}


def shown(cell: object, column: str = "") -> str:
    match cell:
        case None:
            return "–"
        case bool():
            return "yes" if cell else "no"
        case int() | float() if column.startswith("hours_"):
            minutes, seconds = divmod(round(cell * 3600), 60)
            return f"{minutes // 60:,}:{minutes % 60:02}:{seconds:02}"
        case float() if column.endswith("_seconds"):
            return f"{cell:,.1f}".removesuffix(".0")
        case float():
            return "< 0.01" if 0 < cell < 0.005 else f"{cell:,.2f}"
        case int() if column != "incident":
            return f"{cell:,}"
        case datetime():
            return f"{cell:%Y-%m-%d %H:%M:%S %Z}"
        case str() if column in ("kind", "task"):
            return {"scan": "page"}.get(cell, cell).replace("_", " ")
        case _:
            return str(cell)
