"""A report as one HTML page that needs no other file."""

from dataclasses import replace

from jinja2 import Environment, PackageLoader, StrictUndefined

from stream.reports.charts import timeline
from stream.reports.report import Report
from stream.reports.wording import heading, numeric_columns, shown

_TEMPLATES = Environment(
    loader=PackageLoader("stream.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters |= {"heading": heading, "shown": shown, "numeric_columns": numeric_columns}
_TEMPLATES.globals["timeline"] = timeline


def as_html(report: Report) -> bytes:
    incidents = report.tables["incidents"]
    longest = tuple(sorted(incidents.rows, key=lambda row: row["smoking_seconds"], reverse=True))
    tables = {
        **report.tables,
        "incidents": replace(incidents, title=f"{incidents.title}, longest first", rows=longest),
    }
    return _TEMPLATES.get_template("report.html").render(days=report.days, **tables).encode()
