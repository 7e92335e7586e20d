"""Which thresholds and lessons hold in a feed."""

from pathlib import Path
from typing import Self

from schemas.models import ModelSettings, Thresholds
from schemas.values import Frozen
from workers.learning.trained import trained_file


class LearntThresholds(Frozen):
    """How common a thing is, and where reviewers draw the line, differs by feed. So each has its own."""

    feeds: dict[str, float] = {}
    elsewhere: float | None = None
    """From labelled files, for feeds that have no reviews."""

    def of(self, feed: str | None) -> float | None:
        return self.feeds.get(feed or "", self.elsewhere)

    def lesson_holds(self, task: str, feed: str | None) -> bool:
        """Sources that read alike differ in what counts as sexist, so its lesson stays in reviewed feeds."""
        return task != "sexism" or self.of(feed) is not None

    def save(self, folder: Path, task: str) -> None:
        (folder / thresholds_file(task)).write_text(self.model_dump_json(), "utf-8")

    @classmethod
    def load(cls, settings: ModelSettings, task: str) -> Self:
        path = trained_file(settings, thresholds_file(task))
        return cls.model_validate_json(path.read_bytes()) if path else cls()


def thresholds_file(task: str) -> str:
    return f"{task}-thresholds.json"


def in_feed(settings: ModelSettings, feed: str | None, chosen: Thresholds) -> ModelSettings:
    """The feed's own setting wins, then that for all feeds, then what the default method has learnt."""
    thresholds = {
        task: getattr(chosen, task)
        or getattr(settings.thresholds, task)
        or (
            LearntThresholds.load(settings, task).of(feed)
            if getattr(settings, task, "default") == "default"
            else None
        )
        for task in Thresholds.model_fields
    }
    holds = settings.sexism_lesson and LearntThresholds.load(settings, "sexism").lesson_holds("sexism", feed)
    return settings.model_copy(update={"thresholds": Thresholds(**thresholds), "sexism_lesson": holds})
