"""`evaluate`."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich import box
from rich.console import Console
from rich.markup import escape
from rich.table import Table
from typer import Option

from schemas.errors import UsageError
from stream.cli.learning import Data, Method, Negatives, TaskName, Where
from stream.cli.options import AsJson

if TYPE_CHECKING:
    from schemas.models import ModelSettings
    from schemas.settings import Settings
    from workers.learning.evaluation import Measured, Unit
    from workers.learning.examples import Example

    Report = dict[str, dict[Method, dict[Unit, Measured] | None]]
    """By group and method. None for a method that is not trained."""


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

        if data or negatives or where or by or method or model:
            raise UsageError("ratings are measured on the panel's own viewings; give no files or options")
        evaluate_rating(as_json)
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
    _print_report(task, report, as_json)


def _print_report(task: str, report: "Report", as_json: bool) -> None:
    if as_json:
        print(json.dumps({"task": task, "groups": report}, default=lambda measured: measured.model_dump()))
    else:
        for group, methods in report.items():
            for unit in next(filter(None, methods.values())):
                Console().print(_table(f"{task}, {group}", unit, methods))


def _models_to_measure(task: str, name: str | None, settings: "Settings") -> "ModelSettings":
    from stream.learning.live import copied_models, models_with
    from stream.learning.versions import find_version
    from stream.store.database import open_database

    if name is None:
        return copied_models(settings)
    if not re.fullmatch(rf"{task}(-v\d+)?", name):
        if not Path(name).is_dir():
            raise UsageError(f"--model {name}: is no folder, nor a version such as {task}-v1")
        # With none of its own, the shipped model would be measured under the folder's name.
        prefixes = (task, "text") if task in ("sexism", "tobacco_term") else (task,)
        if not any(path.name.startswith(prefixes) for path in Path(name).glob("*.safetensors")):
            raise UsageError(f"--model {name}: holds no {task} model; name a folder from `train --into`")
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
