"""`mediawatch evaluate` and `mediawatch train`."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.table import Table
from typer import Argument, Option

from schemas.errors import UsageError
from stream.cli.options import AsJson

# Spelt out, because `schemas` imports Pydantic.
Method = Literal["default", "published"]
Task = Literal["advert", "sexism", "smoking", "tobacco_term"]

if TYPE_CHECKING:
    from workers.learning.evaluation import Measured, Unit
    from workers.learning.examples import Example

    Report = dict[str, dict[Method, dict[Unit, Measured] | None]]
    """By group and method. None for a method that is not trained."""

TaskName = Annotated[Task, Argument(metavar="TASK", help="advert, sexism, smoking or tobacco_term.")]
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
    as_json: AsJson = False,
) -> None:
    """Measure the default and the published method on labelled files."""
    from rich.progress import track

    from schemas.settings import load_settings
    from workers.learning.evaluation import measure
    from workers.learning.learner import learner_for, methods_of, with_method
    from workers.learning.selection import select_examples
    from workers.learning.trained import NotTrainedError

    if not data and not negatives:
        raise UsageError("there is nothing to measure on; give a labelled folder or a CSV file")
    examples = select_examples(data or (), negatives=negatives or (), where=where or ())
    groups = _groups(examples, by and by.lower())
    report: Report = {group: {} for group in groups}
    for name in [method] if method else methods_of(task):
        settings = with_method(load_settings().models, task, name)
        try:
            answers = learner_for(task).detect(examples, settings)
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
    method: Annotated[Method, Option(help="The method to train.")] = "default",
    options: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="One of the task's training options.")
    ] = None,
    into: Annotated[
        Path | None, Option(metavar="FOLDER", help="Write the model here, without putting it to use.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Train a model on labelled files. Commands and agents started afterwards use it."""
    from schemas.settings import load_settings
    from workers.learning.learner import train_model, with_method
    from workers.learning.selection import select_examples

    settings = with_method(load_settings().models, task, method)
    folder = into or settings.trained
    if folder is None:
        raise UsageError("there is nowhere to keep the model; give --into FOLDER")
    examples = select_examples(data or (), negatives=negatives or (), where=where or ())
    chosen = dict(option.partition("=")[::2] for option in options or ())
    files, notes = train_model(task, examples, settings, chosen, folder)
    if as_json:
        print(
            json.dumps({"task": task, "method": method, "files": list(map(str, files)), "notes": dict(notes)})
        )
        return
    for name, note in notes.items():
        print(f"{name}: {note:.4g}" if isinstance(note, float) else f"{name}: {note}")
    for path in files:
        print(f"wrote {path}")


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
