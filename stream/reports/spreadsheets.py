"""A report as CSV and as xlsx. Times are text with their offset, which a spreadsheet's times lack."""

import csv
from datetime import date, datetime
from io import BytesIO, StringIO
from typing import Any

from xlsxwriter import Workbook  # type: ignore[import-untyped]

from schemas.errors import UsageError
from stream.reports.cells import spreadsheet_cell
from stream.reports.report import Report, Table

_HEAD_ROWS = 3


def as_csv(report: Report) -> bytes:
    """The rows of all tables. The first column names each row's table."""
    columns = dict.fromkeys(column for table in report.tables.values() for column in table.columns)
    text = StringIO()
    writer = csv.DictWriter(text, ["table", *columns])
    writer.writeheader()
    for name, table in report.tables.items():
        for row in table.rows:
            writer.writerow({"table": name} | {key: spreadsheet_cell(cell) for key, cell in row.items()})
    return text.getvalue().encode("utf-8-sig")


def as_xlsx(report: Report) -> bytes:
    """A sheet for each table that has rows."""
    file = BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        for name, table in report.tables.items():
            if table.rows:
                _add_sheet(book, name, table)
    return file.getvalue()


def _add_sheet(book: Workbook, name: str, table: Table) -> None:
    sheet = book.add_worksheet(name)
    if _HEAD_ROWS + len(table.rows) > sheet.xls_rowmax:
        raise UsageError(f"{name} has more rows than a sheet holds; write CSV, or name a shorter period")
    sheet.add_write_handler(str, _write_text)
    sheet.add_write_handler(datetime, lambda _, row, column, at, *style: sheet.write(row, column, str(at)))
    sheet.write(0, 0, table.title, book.add_format({"bold": True, "font_size": 14}))
    sheet.write(1, 0, table.note)
    sheet.write_row(_HEAD_ROWS - 1, 0, table.columns, book.add_format({"bold": True, "bottom": 1}))
    for number, row in enumerate(table.rows, _HEAD_ROWS):
        sheet.write_row(number, 0, list(row.values()))
    for number, column in enumerate(table.columns):
        texts = (str(row[column]) for row in table.rows if isinstance(row[column], str | date))
        sheet.set_column(number, number, min(max(len(column), *map(len, texts), 8) + 4, 60))
    sheet.freeze_panes(_HEAD_ROWS, 0)
    sheet.autofilter(_HEAD_ROWS - 1, 0, _HEAD_ROWS - 1 + len(table.rows), len(table.columns) - 1)


def _write_text(sheet: Any, row: int, column: int, text: str, *style: object) -> Any:
    """Never a formula or a link. XlsxWriter takes `<r>…</r>` for markup, unless it comes in pieces."""
    if text.startswith("<r>"):
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text, *style)
