"""Make a candidate. Nothing uses it until it is promoted."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from schemas.errors import UsageError
from schemas.models import Method, ModelSettings, Thresholds
from schemas.values import Task
from stream.learning.cases import models_like, reviewed_cases
from stream.learning.comparison import Replay, own_card, trial_on
from stream.learning.live import Files, live_models, models_with
from stream.learning.versions import Version, add_version, left_out_of, live_version, store_files
from stream.store.archive import Archive
from workers.analysis.detectors import Detectors
from workers.learning.cases import Case, thinned
from workers.learning.examples import Example
from workers.learning.learner import train_model, with_method
from workers.learning.lessons import basis_of, lesson_file
from workers.learning.scoring import cases_of
from workers.learning.teaching import Taught, left_out, teach
from workers.learning.thresholds import thresholds_file


def taught_candidate(
    archive: Archive, task: Task, examples: Sequence[Example], feed: str | None, by: str
) -> Version:
    """The live detector with a new lesson and new thresholds, from all its reviews and these examples."""
    settings = archive.settings
    with archive.database.connection() as transaction:
        live, models = (
            live_version(transaction, task),
            with_method(live_models(transaction, settings), task, "default"),
        )
        present = Taught.load(models, own_card(models, task))
        reviewed, alike = reviewed_cases(transaction, task), models_like(transaction, present.card)
        old = Replay(settings, present, left_out_of(transaction, live))
    usable = [case for case in reviewed if case.detection.model in alike]
    labelled = _scored(task, examples, models, feed) if examples else []
    if not (cases := usable + labelled):
        raise UsageError(
            f"other heads scored all that was reviewed; run `mediawatch rescore {task} --reviewed` first"
            if reviewed
            else f"{task} has no reviews; review some items in the console, or give labelled files"
        )
    taught, answers = teach(present, cases), left_out(present, cases)
    trial = trial_on(labelled, live, old.unseen_verdict, Replay(settings, taught, answers).unseen_verdict)
    notes = {"reviews": _count(usable), "labelled examples": _count(labelled)}
    if outdated := [case for case in reviewed if case.detection.model not in alike]:
        notes["reviews that need `rescore --reviewed`"] = _count(outdated)
    notes |= {f"threshold in {name}": str(value) for name, value in taught.thresholds.feeds.items()}
    if taught.thresholds.elsewhere:
        notes["threshold in feeds without reviews"] = str(taught.thresholds.elsewhere)
    if taught.fusion:
        notes["fusion"] = "OR" if taught.fusion == type(taught.fusion)() else "learned"
    with TemporaryDirectory() as folder, archive.database.connection() as transaction:
        taught.save(Path(folder))
        files = {**_untaught(live.files, task), **store_files(transaction, Path(folder))}
        return add_version(transaction, task, files, notes, by, answers, trial)


def rebuilt_candidate(
    archive: Archive,
    task: Task,
    examples: Sequence[Example],
    method: Method,
    options: Mapping[str, str],
    by: str,
) -> Version:
    """The live version with the detector's own heads or network trained on these examples."""
    settings = archive.settings
    with archive.database.connection() as transaction:
        live, models = live_version(transaction, task), live_models(transaction, settings)
    with TemporaryDirectory() as folder:
        _, notes = train_model(task, examples, with_method(models, task, method), options, Path(folder))
        with archive.database.connection() as transaction:
            files: Files = {**live.files, **store_files(transaction, Path(folder))}
            bare = _untaught(files, task)
            if _basis(models_with(transaction, settings, task, bare), task) != _basis(models, task):
                files = bare  # A lesson corrects the mistakes of the heads that it was taught on.
            return add_version(transaction, task, files, {"rebuilt method": method, **notes}, by)


def _scored(task: Task, examples: Sequence[Example], models: ModelSettings, feed: str | None) -> list[Case]:
    detectors = Detectors(models.model_copy(update={"thresholds": Thresholds()}))
    return thinned(list(cases_of(task, examples, detectors, feed)))


def _basis(models: ModelSettings, task: Task) -> str:
    return basis_of(own_card(with_method(models, task, "default"), task).recipe)


def _untaught(files: Files, task: Task) -> Files:
    return {name: files[name] for name in files.keys() - {lesson_file(task), thresholds_file(task)}}


def _count(cases: Sequence[Case]) -> str:
    return f"{sum(case.weight for case in cases):.0f}"
