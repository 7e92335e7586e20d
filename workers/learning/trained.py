"""Where a model's file is: the one that the user trained, or else the shipped one."""

import hashlib
from pathlib import Path

from schemas.errors import UsageError
from schemas.models import ModelSettings
from schemas.values import Task


class NotTrainedError(UsageError):
    """A published method was chosen, and nobody has trained it."""


def model_file(settings: ModelSettings, shipped: Path) -> Path:
    """The shipped file, unless the version in use has one of the same name."""
    return trained_file(settings, shipped.name) or shipped


def published_file(settings: ModelSettings, task: Task, name: str) -> Path:
    """A file of a published method. None is shipped."""
    if path := trained_file(settings, name):
        return path
    raise NotTrainedError(
        f"the published {task} method is not trained; run `mediawatch train {task} DATA --method published`"
    )


def digest(path: Path) -> str:
    """What stands for a file in a model's recipe."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def trained_file(settings: ModelSettings, name: str) -> Path | None:
    """The file that `mediawatch train` wrote, if it did."""
    return settings.trained / name if settings.trained and (settings.trained / name).is_file() else None
