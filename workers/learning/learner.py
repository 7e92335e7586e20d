"""How a task plugs into `mediawatch train` and `mediawatch evaluate`."""

import importlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, cast

from pydantic import ValidationError

from schemas.detections import Detection
from schemas.errors import UsageError
from schemas.models import Method, ModelSettings
from schemas.values import Frozen, Task, explain
from workers.learning.examples import Example

Notes = Mapping[str, str | float]
"""What a training run has to tell, such as its cross-validated accuracy."""

_MODULES: dict[Task, str] = {
    "advert": "workers.adverts.training",
    "sexism": "workers.sexism.training",
    "smoking": "workers.smoking.training",
    "tobacco_term": "workers.text.training",
}


class Learner(Protocol):
    """A task's `training` module. Both functions take the method from `settings`."""

    Options: type[Frozen]
    """What `--set KEY=VALUE` may set. Every field has a default."""

    def detect(self, examples: Sequence[Example], settings: ModelSettings) -> Iterable[Sequence[Detection]]:
        """Yield what the stream would report for each example in turn, holding few in memory at once.

        Raises `NotTrainedError` for a published method that is not trained.
        """
        ...

    def train(
        self, examples: Sequence[Example], settings: ModelSettings, options: Any, folder: Path
    ) -> Notes:
        """Write the model's files into the empty `folder`, under the names that `trained.py` is asked for.

        There may be no examples. Raises `UsageError` when they cannot train this method.
        """
        ...


def learner_for(task: Task) -> Learner:
    if task not in _MODULES:
        raise UsageError(f"`{task}` cannot be trained or evaluated; choose from {', '.join(_MODULES)}")
    return cast(Learner, importlib.import_module(_MODULES[task]))


def methods_of(task: Task) -> tuple[Method, ...]:
    return ("default", "published") if task in ModelSettings.model_fields else ("default",)


def with_method(settings: ModelSettings, task: Task, method: Method) -> ModelSettings:
    if method not in methods_of(task):
        raise UsageError(f"`{task}` has one method only; leave out --method")
    return settings.model_copy(update={task: method}) if task in ModelSettings.model_fields else settings


def options_for(task: Task, options: Mapping[str, str]) -> Frozen:
    kind = learner_for(task).Options
    try:
        return kind.model_validate(options)
    except ValidationError as error:
        known = ", ".join(kind.model_fields) or "nothing"
        raise UsageError(f"--set {explain(error)}. For {task}, it can set {known}") from error


def train_model(
    task: Task, examples: Sequence[Example], settings: ModelSettings, options: Mapping[str, str], into: Path
) -> tuple[list[Path], Notes]:
    """Train, and only then move the files into place: a run that fails leaves the last model as it was."""
    learner, chosen = learner_for(task), options_for(task, options)
    into.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=into, prefix=".training-") as folder:
        notes = learner.train(examples, settings, chosen, Path(folder))
        return [path.replace(into / path.name) for path in sorted(Path(folder).iterdir())], notes
