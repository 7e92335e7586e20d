"""`mediawatch evaluate` and `mediawatch train`."""

import getpass
import json
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.table import Table
from typer import Argument, Option

from schemas.errors import UsageError
from stream.cli.models import comparison_json, print_comparison
from stream.cli.options import AsJson

# Spelt out, because `schemas` imports Pydantic.
Method = Literal["default", "published"]
Task = Literal["advert", "sexism", "smoking", "tobacco_term", "rating"]

if TYPE_CHECKING:
    from schemas.models import ModelSettings
    from schemas.settings import Settings
    from stream.learning.versions import Version
    from stream.store.archive import Archive
    from workers.learning.evaluation import Measured, Unit
    from workers.learning.examples import Example
    from workers.learning.learner import Notes

    Report = dict[str, dict[Method, dict[Unit, Measured] | None]]
    """By group and method. None for a method that is not trained."""

TaskName = Annotated[Task, Argument(metavar="TASK", help="advert, sexism, smoking, tobacco_term or rating.")]
Data = Annotated[list[Path] | None, Argument(help="Labelled folders or CSV files.", show_default=False)]
Negatives = Annotated[
    list[Path] | None, Option(metavar="DATA", help="A set in which every example counts as negative.")
]
Where = Annotated[
    list[str] | None,
    Option(
        metavar="CONDITION", help="Keep matching examples: split=test, half=left-out, SET:language!=en,it."
    ),
]


def evaluate(
    task: TaskName,
    data: Data = None,
    negatives: Negatives = None,
    where: Where = None,
    by: Annotated[str | None, Option(metavar="COLUMN", help="Also measure each value of a column.")] = None,
    method: Annotated[Method | None, Option(help="Measure this method alone.")] = None,
    model: Annotated[
        str | None,
        Option(metavar="VERSION", help="A version, or a folder from `train --into`. Unset, the live one."),
    ] = None,
    feed: Annotated[str, Option(metavar="NAME", help="The feed whose thresholds hold.")] = "files",
    as_json: AsJson = False,
) -> None:
    """Measure the default and the published method on labelled files."""
    if task == "rating":
        from stream.cli.rating import evaluate_rating

        evaluate_rating(data or (), as_json)
        return

    from rich.progress import track

    from schemas.settings import load_settings
    from workers.learning.evaluation import measure
    from workers.learning.learner import learner_for, methods_of, with_method
    from workers.learning.selection import select_examples
    from workers.learning.thresholds import in_feed
    from workers.learning.trained import NotTrainedError

    if not data and not negatives:
        raise UsageError("there is nothing to measure on; give a labelled folder or a CSV file")
    examples = select_examples(data or (), negatives=negatives or (), where=where or ())
    groups = _groups(examples, by and by.lower())
    report: Report = {group: {} for group in groups}
    settings = load_settings()
    chosen = _models_to_measure(task, model, settings)
    for name in [method] if method else methods_of(task):
        models = in_feed(with_method(chosen, task, name), feed, settings.feed(feed).thresholds)
        try:
            answers = learner_for(task).detect(examples, models)
            found = list(track(answers, name, len(examples), console=Console(stderr=True), transient=True))
        except NotTrainedError:
            if method:
                raise
            found = None
        for group, members in groups.items():
            report[group][name] = measure([(examples[i], found[i]) for i in members]) if found else None
    if as_json:
        print(json.dumps({"task": task, "groups": report}, default=lambda measured: measured.model_dump()))
    else:
        for group, methods in report.items():
            for unit in next(filter(None, methods.values())):
                Console().print(_table(f"{task}, {group}", unit, methods))


def train(
    task: TaskName,
    data: Data = None,
    negatives: Negatives = None,
    where: Where = None,
    feed: Annotated[
        str | None,
        Option(metavar="NAME", help="The feed whose threshold the files teach. Unset, any without reviews."),
    ] = None,
    promote: Annotated[
        bool, Option("--promote", help="Make the candidate live, unless it is worse.")
    ] = False,
    rebuild: Annotated[
        bool, Option("--rebuild", help="Train the detector's own heads, on the files alone.")
    ] = False,
    method: Annotated[Method, Option(help="The method to train. `published` implies --rebuild.")] = "default",
    options: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=VALUE", help="One of the task's training options. Implies --rebuild."),
    ] = None,
    into: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Rebuild the shipped model into this folder, with no database."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a candidate from reviews and labelled files, and compare it with the live model."""
    if task == "rating":
        from stream.cli.rating import train_rating

        train_rating(data or (), options or (), into, as_json)
        return

    from schemas.settings import load_settings
    from workers.learning.learner import options_for, train_model, with_method
    from workers.learning.selection import select_examples

    settings = load_settings()
    examples = select_examples(data or (), negatives=negatives or (), where=where or ())
    chosen = dict(option.partition("=")[::2] for option in options or ())
    options_for(task, chosen)
    shipped = with_method(settings.models, task, method).model_copy(update={"trained": None})
    rebuild = rebuild or bool(
        into or chosen or method == "published" or (examples and task == "tobacco_term")
    )
    if (feed and (rebuild or not examples)) or (into and promote):
        raise UsageError(
            "--feed is for labelled files without --rebuild, and --promote does not go with --into"
        )
    if into:
        files, notes = train_model(task, examples, shipped, chosen, into)
        if as_json:
            print(
                json.dumps({"task": task, "method": method, "files": list(map(str, files)), "notes": notes})
            )
        else:
            _print_notes(notes)
            print(*(f"wrote {path}" for path in files), sep="\n")
        return

    from stream.learning.training import rebuilt_candidate, taught_candidate
    from stream.system import open_archive

    with open_archive(settings) as archive:
        if rebuild:
            candidate = rebuilt_candidate(archive, task, examples, method, chosen, getpass.getuser())
        else:
            candidate = taught_candidate(archive, task, examples, feed, getpass.getuser())
        # Until a setting chooses the published method, its model changes no result.
        is_idle = method == "published" and getattr(settings.models, task) == "default"
        _offer(archive, candidate, promote=promote or is_idle, as_json=as_json)


def _offer(archive: "Archive", candidate: "Version", *, promote: bool, as_json: bool) -> None:
    from stream.learning import comparison

    compared = comparison.compare(archive, candidate)
    if as_json:
        about = {"task": candidate.task, "version": candidate.name, "notes": candidate.notes}
        print(json.dumps(about | {"comparison": comparison_json(compared)}))
    else:
        print(f"Trained {candidate.name}.")
        _print_notes(candidate.notes)
        print_comparison(compared, archive.settings)
    if promote:
        comparison.promote(archive, candidate, compared, getpass.getuser(), force=False)
        advice = f"{candidate.name} is live."
    elif compared.is_worse:
        advice = f"{candidate.name} makes more errors than {compared.live}. Review more, and train again."
    else:
        advice = f"`mediawatch models promote {candidate.name}` makes it live."
    print(advice, file=sys.stderr if as_json else sys.stdout)


def _print_notes(notes: "Notes") -> None:
    from stream.cli.printing import plain

    for name, note in notes.items():
        print(plain(f"{name}: {note:.4g}" if isinstance(note, float) else f"{name}: {note}"))


def _models_to_measure(task: str, name: str | None, settings: "Settings") -> "ModelSettings":
    from stream.learning.live import copied_models, models_with
    from stream.learning.versions import find_version
    from stream.store.database import open_database

    if name is None:
        return copied_models(settings)
    if not re.fullmatch(rf"{task}(-v\d+)?", name):
        if not Path(name).is_dir():
            raise UsageError(f"--model {name}: is no folder, nor a version such as {task}-v1")
        return settings.models.model_copy(update={"trained": Path(name).absolute()})
    with open_database(settings) as database, database.connection() as connection:
        return models_with(connection, settings, task, find_version(connection, name).files)


def _groups(examples: Sequence["Example"], column: str | None) -> dict[str, list[int]]:
    from workers.learning.selection import require_column

    groups = {"all": list(range(len(examples)))}
    if column:
        require_column(column, examples)
        for number, example in enumerate(examples):
            groups.setdefault(f"{column}={example.columns.get(column, '')}", []).append(number)
    return groups


def _table(title: str, unit: "Unit", methods: Mapping[Method, "dict[Unit, Measured] | None"]) -> Table:
    results = [units[unit] if units else None for units in methods.values()]
    measured = [result for result in results if result]
    table = Table("", *methods, box=box.SIMPLE_HEAD, caption="95% confidence intervals in brackets")
    table.title = escape(f"{title}: {measured[0].count:,} {unit}")
    for name in dict.fromkeys(name for result in measured for name in result.figures):
        table.add_row(name.replace("_", " "), *(_cell(result, name) for result in results))
    return table


def _cell(result: "Measured | None", name: str) -> str:
    if result is None:
        return "not trained"
    figure = result.figures.get(name)
    return f"{figure.value:.4f} ({figure.low:.3f}–{figure.high:.3f})" if figure else "–"
