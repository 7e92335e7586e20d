"""`models` and `rescore`."""

import getpass
import json
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Context, Exit, Option, Typer

from schemas.errors import UsageError
from stream.cli.options import AsJson
from stream.failures import SOME_REJECTED

if TYPE_CHECKING:
    from schemas.settings import Settings
    from stream.learning.comparison import Comparison

# Spelt out, because `schemas` imports Pydantic.
Task = Literal["advert", "sexism", "smoking", "tobacco_term"]
VersionName = Annotated[
    str, Argument(metavar="VERSION", help="Such as smoking-v2. A task's name stands for its newest version.")
]

SHOWN = 10

commands = Typer()
models = Typer()
commands.add_typer(models, name="models", rich_help_panel="Learn")


@models.callback(invoke_without_command=True)
def list_by_default(context: Context, as_json: AsJson = False) -> None:
    """List, compare, promote and roll back the versions that `train` makes."""
    if not context.invoked_subcommand:
        list_versions(as_json)


@models.command("list")
def list_versions(as_json: AsJson = False) -> None:
    """List each task's versions, and mark the live one."""
    from schemas.settings import load_settings
    from stream.cli.printing import print_table
    from stream.learning.live import live_models
    from stream.learning.versions import TASKS, all_versions, live_version
    from stream.store.database import open_database

    settings = load_settings()
    with open_database(settings) as database, database.connection() as transaction:
        live_models(transaction, settings)
        versions, live = all_versions(transaction), {live_version(transaction, task).name for task in TASKS}
    if as_json:
        for version in versions:
            print(json.dumps(version.model_dump(mode="json") | {"live": version.name in live}))
        return
    rows = (
        (
            each.name,
            "live" if each.name in live else None,
            f"{each.trained_at:%F %R %Z} by {each.trained_by}" if each.trained_at else "shipped",
            "; ".join(f"{name}: {note}" for name, note in each.notes.items()),
        )
        for each in versions
    )
    print_table(("version", "state", "trained", "notes"), rows)


@models.command()
def compare(
    name: VersionName,
    depth: Annotated[
        int,
        Option(min=1, metavar="N", help="How many of the newest pages, posts, seconds or terms to compare."),
    ] = 20_000,
    as_json: AsJson = False,
) -> None:
    """Compare a version with the live one, on reviews left out and on the archive."""
    from schemas.settings import load_settings
    from stream.learning import comparison
    from stream.learning.versions import find_version
    from stream.system import open_archive

    with open_archive(load_settings()) as archive:
        with archive.database.connection() as connection:
            candidate = find_version(connection, name)
        compared = comparison.compare(archive, candidate, depth)
    if as_json:
        print(json.dumps(comparison_json(compared)))
    else:
        print_comparison(compared, archive.settings)


@models.command()
def promote(
    name: VersionName,
    force: Annotated[bool, Option("--force", help="Even if it makes more errors than the live one.")] = False,
) -> None:
    """Make a version live. Agents on every machine switch with their next batch."""
    from schemas.settings import load_settings
    from stream.learning import comparison
    from stream.learning.versions import find_version
    from stream.system import open_archive

    with open_archive(load_settings()) as archive:
        with archive.database.connection() as connection:
            candidate = find_version(connection, name)
        compared = comparison.compare(archive, candidate)
        print_comparison(compared, archive.settings)
        comparison.promote(archive, candidate, compared, getpass.getuser(), force=force)
    print(f"{candidate.name} is live. `mediawatch rescore {candidate.task}` runs it over the archive.")


@models.command()
def rollback(task: Annotated[Task, Argument(metavar="TASK", help="The task to switch back.")]) -> None:
    """Return to the version that the live one replaced."""
    from schemas.settings import load_settings
    from stream.learning.live import live_models
    from stream.learning.versions import roll_back
    from stream.system import open_archive

    with open_archive(load_settings()) as archive:
        with archive.database.connection() as transaction:
            version = roll_back(transaction, task, getpass.getuser())
        with archive.database.connection() as transaction:
            live_models(transaction, archive.settings)
    print(f"{version.name} is live.")


@commands.command(rich_help_panel="Learn")
def rescore(
    task: Annotated[
        Task | None,
        Argument(metavar="[TASK]", help="Only the kinds of item that this task reads. Unset, all."),
    ] = None,
    feed: Annotated[str | None, Option(metavar="NAME", help="Only this feed.")] = None,
    first: Annotated[
        str | None,
        Option("--from", metavar="PERIOD", help="Only what aired in or after 2026-Q1, 2026-03-01..."),
    ] = None,
    last: Annotated[
        str | None, Option("--to", metavar="PERIOD", help="Only what aired in or before it.")
    ] = None,
    time_zone: Annotated[str, Option(metavar="ZONE", help="Whose days those are.")] = "UTC",
    reviewed: Annotated[bool, Option("--reviewed", help="Only items that have a review.")] = False,
    alerts: Annotated[bool, Option("--alerts", help="Raise alerts for flags that have raised none.")] = False,
) -> None:
    """Score the archive again with the live models, behind all new work. Repeat it to resume."""
    from datetime import timedelta

    from rich.console import Console

    from schemas.settings import load_settings
    from stream.learning import rescoring
    from stream.reports.gathering import known_feeds
    from stream.reports.period import read_period
    from stream.system import open_system

    period = read_period(first, last, time_zone)
    since = period.start_of(period.first) if period.first else None
    before = period.start_of(period.last + timedelta(1)) if period.last else None
    if since and before and before <= since:
        raise UsageError("--to lies before --from; swap them")
    scope = rescoring.Scope(task=task, feed=feed, since=since, before=before, reviewed=reviewed)
    with open_system(load_settings()) as system:
        with system.database.connection() as connection:
            if feed is not None and feed not in known_feeds(connection):
                raise UsageError(f"there is no feed {feed[:60]!r}; `mediawatch status` lists them")
        with Console(stderr=True).status("Scoring again. Ctrl-C stops; the same command resumes.") as status:
            tally = rescoring.rescore(
                system,
                scope,
                alerts=alerts,
                show=lambda so_far: status.update(f"Scored {so_far.scored:,} again."),
            )
    skipped = f" Skipped {tally.skipped:,} whose files are gone." if tally.skipped else ""
    print(f"Scored {tally.scored:,} again. Rejected {tally.rejected:,}.{skipped}")
    raise Exit(SOME_REJECTED if tally.rejected else 0)


def comparison_json(comparison: "Comparison") -> dict[str, object]:
    return comparison.model_dump(mode="json") | {"worse": comparison.is_worse}


def print_comparison(comparison: "Comparison", settings: "Settings") -> None:
    from stream.cli.printing import print_table
    from stream.console import address

    live, candidate = comparison.live, comparison.candidate
    trials = {"reviews": comparison.reviews, "labelled examples": comparison.files}
    for what, trial in trials.items():
        if trial:
            print(f"\nOn {trial.labels:,.0f} {what}, each left out of training:")
            errors = {f"{live} (live)": trial.live, candidate: trial.candidate}
            rows = (
                (name, f"{e.false_flags:g}", f"{e.misses:g}", f"{e.total:g}") for name, e in errors.items()
            )
            print_table(("version", "false flags", "misses", "errors"), rows)
    if not any(trials.values()):
        evaluate = f"mediawatch evaluate {candidate.partition('-')[0]} DATA --model {candidate}"
        print(f"\nThere are no reviews to compare it on. `{evaluate}` uses labelled files.")
    print(
        f"\nOf {comparison.compared:,} answers in the archive, {candidate} would flag"
        f" {len(comparison.more):,} more and {len(comparison.fewer):,} fewer."
    )
    changed = [
        (
            word,
            change.feed,
            f"{change.live_score:.2f}",
            f"{change.candidate_score:.2f}",
            change.term,
            f"{address(settings)}/items/{change.item}"
            + ("" if change.start_s is None else f"?t={change.start_s:.0f}"),
        )
        for word, changes in (("more", comparison.more), ("fewer", comparison.fewer))
        for change in changes[:SHOWN]
    ]
    if changed:
        print_table(("flags", "feed", "live", "candidate", "term", "link"), changed)
    if len(changed) < len(comparison.more) + len(comparison.fewer):
        print(f"`mediawatch models compare {candidate} --json` lists them all.")
    print()
