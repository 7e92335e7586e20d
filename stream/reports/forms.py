"""The forms that a report is written in, by file suffix."""

from collections.abc import Callable
from dataclasses import dataclass

from stream.reports.page import as_html
from stream.reports.report import Report
from stream.reports.spreadsheets import as_csv, as_xlsx


@dataclass(frozen=True)
class Form:
    media_type: str
    render: Callable[[Report], bytes]


FORMS = {
    "html": Form("text/html; charset=utf-8", as_html),
    "csv": Form("text/csv; charset=utf-8", as_csv),
    "xlsx": Form("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", as_xlsx),
}
