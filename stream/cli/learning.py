"""`train`, and the options that `evaluate` shares with it."""

import getpass
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from schemas.errors import UsageError
from stream.cli.models import comparison_json, print_comparison
from stream.cli.options import AsJson

# Spelt out, because `schemas` imports Pydantic.
Method = Literal["default", "published"]
Task = Literal["advert", "sexism", "smoking", "tobacco_term", "rating"]

if TYPE_CHECKING:
    from stream.learning.versions import Version
    from stream.store.archive import Archive
    from workers.learning.learner import Notes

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

        if negatives or where or feed or method != "default":
            raise UsageError("`train rating` takes no --negatives, --where, --feed or --method")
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
        _offer(archive, candidate, promote=promote, is_idle=is_idle, as_json=as_json)


def _offer(archive: "Archive", candidate: "Version", *, promote: bool, is_idle: bool, as_json: bool) -> None:
    from stream.learning import comparison

    compared = comparison.compare(archive, candidate)
    if as_json:
        about = {"task": candidate.task, "version": candidate.name, "notes": candidate.notes}
        print(json.dumps(about | {"comparison": comparison_json(compared)}))
    else:
        print(f"Trained {candidate.name}.")
        _print_notes(candidate.notes)
        if not is_idle:
            print_comparison(compared, archive.settings)
    if promote or is_idle:
        comparison.promote(archive, candidate, compared, getpass.getuser(), force=False)
        setting = f'Set models.{candidate.task} = "published" to use it.'
        advice = setting if is_idle else f"{candidate.name} is live."
    elif compared.is_worse:
        advice = f"{candidate.name} makes more errors than {compared.live}. Review more, and train again."
    else:
        advice = f"`mediawatch models promote {candidate.name}` makes it live."
    print(advice, file=sys.stderr if as_json else sys.stdout)


def _print_notes(notes: "Notes") -> None:
    from stream.cli.printing import plain

    for name, note in sorted(notes.items()):
        print(plain(f"{name}: {note:.4g}" if isinstance(note, float) else f"{name}: {note}"))
