"""`report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from schemas.errors import UsageError

if TYPE_CHECKING:
    from stream.reports.forms import Form
    from stream.reports.report import Report


_PRINTED = ("smoking", "posted_videos", "tobacco", "adverts", "industries", "sexism", "items")


def report(
    period: Annotated[
        str | None,
        Argument(metavar="[PERIOD]", help="2026, 2026-Q1, 2026-03 or 2026-03-01. Unset, the whole record."),
    ] = None,
    first: Annotated[str | None, Option("--from", metavar="PERIOD", help="Start with this one.")] = None,
    last: Annotated[
        str | None, Option("--to", metavar="PERIOD", help="End with this one, and include it.")
    ] = None,
    feeds: Annotated[
        list[str] | None, Option("--feed", metavar="NAME", help="A feed to cover. Repeatable. Unset, all.")
    ] = None,
    time_zone: Annotated[
        str, Option(metavar="ZONE", help="Whose days to count in, such as Europe/Rome.")
    ] = "UTC",
    outputs: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .html, .csv or .xlsx file to write. Repeatable. Unset, print a summary.",
        ),
    ] = None,
) -> None:
    """Count smoking, adverts and sexism in a period, beside how much was analysed."""
    from schemas.settings import load_settings
    from stream.reports.gathering import gather
    from stream.reports.period import read_period
    from stream.store.database import open_database
    from stream.store.durable import overwrite

    if period and (first or last):
        raise UsageError("give either PERIOD, or --from and --to")
    asked = read_period(period or first, period or last, time_zone)
    forms = {path: _form_of(path) for path in outputs or ()}
    with open_database(load_settings()) as database:
        gathered = gather(database, asked, feeds or ())
    print(f"{gathered.days[0]} to {gathered.days[-1]}, in {asked.zone.key}")
    for path, form in forms.items():
        overwrite(path, form.render(gathered))
        print(f"Wrote {path}")
    if not forms:
        _print_summary(gathered)


def _form_of(path: Path) -> "Form":
    from stream.reports.forms import FORMS

    if not (form := FORMS.get(path.suffix[1:].lower())):
        raise UsageError(f"{path}: end the name in .html, .csv or .xlsx; for a PDF, print the HTML page")
    if path.is_dir():
        raise UsageError(f"{path}: is a folder; name a file")
    return form


def _print_summary(gathered: "Report") -> None:
    from stream.cli.printing import print_table
    from stream.reports.wording import heading, shown

    for name, table in gathered.tables.items():
        if table.rows and (name.removeprefix("undated_") in _PRINTED or name == "undated_videos"):
            print(f"\n{table.title}")
            cells = ([shown(cell, column) for column, cell in row.items()] for row in table.rows)
            print_table([heading(column) for column in table.columns], cells)
    print("\nFor the whole report, add -o report.html, -o report.csv or -o report.xlsx.")
