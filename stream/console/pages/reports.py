"""Reports to download."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from schemas.values import FeedName, Label
from stream.console.access import Reader, TheSystem
from stream.console.forms import Fields

router = APIRouter()


class ReportFields(Fields):
    first: Label | None = None
    last: Label | None = None
    time_zone: Label = "UTC"
    feed: FeedName | None = None
    form: Literal["html", "csv", "xlsx"] = "html"


@router.get("/reports")
def download(_: Reader, system: TheSystem, asked: Annotated[ReportFields, Query()]) -> Response:
    from stream.reports.forms import FORMS
    from stream.reports.gathering import gather
    from stream.reports.period import read_period

    period = read_period(asked.first, asked.last, asked.time_zone)
    report, form = gather(system.database, period, (asked.feed,) if asked.feed else ()), FORMS[asked.form]
    headers = {"Content-Disposition": f'attachment; filename="{report.name}.{asked.form}"'}
    return Response(form.render(report), headers=headers, media_type=form.media_type)
