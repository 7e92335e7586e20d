"""Set a candidate beside the live version, on reviews left out and on the archive."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple, Self

from psycopg import Connection

from schemas.detections import ModelCard
from schemas.errors import UsageError
from schemas.models import ModelSettings, Thresholds
from schemas.settings import Settings
from schemas.values import Frozen, Task
from stream.learning.cases import models_like, newest_cases, reviewed_cases, sample_messages
from stream.learning.live import live_models, models_with
from stream.learning.versions import Errors, LeftOut, Trial, Version, left_out_of, live_version, switch
from stream.store.archive import Archive
from stream.workbench import Arrival, Workbench
from workers.analysis.analyst import Analyst
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Findings
from workers.learning.cases import Case
from workers.learning.lessons import basis_of
from workers.learning.teaching import Taught
from workers.learning.trained import NotTrainedError

DEPTH = 20_000
"""How many of the archive's newest answers are compared, unless more are asked for."""
ANALYSED_ANEW = 50
"""How many reviewed pages, posts or minutes, and as many of the newest, where stored scores are no use."""


class Verdict(NamedTuple):
    score: float
    flagged: bool


Verdicts = Callable[[Case], Verdict]


class Change(Frozen):
    item: str
    feed: str | None
    start_s: float | None
    term: str | None
    live_score: float
    candidate_score: float


class Comparison(Frozen):
    live: str
    candidate: str
    reviews: Trial | None = None
    files: Trial | None = None
    compared: int = 0
    """How many of the archive's pages, posts, seconds or terms."""
    more: tuple[Change, ...] = ()
    """Those that only the candidate flags, the surest first."""
    fewer: tuple[Change, ...] = ()

    @property
    def is_worse(self) -> bool:
        """On either, so that many wrongly labelled files cannot outvote the reviewers."""
        return any(trial.candidate.total > trial.live.total for trial in (self.reviews, self.files) if trial)


@dataclass(frozen=True)
class Replay:
    """A version's answers, worked out from stored scores and embeddings."""

    settings: Settings
    taught: Taught
    left_out: LeftOut

    @classmethod
    def of(cls, connection: Connection, settings: Settings, version: Version) -> Self:
        models = models_with(connection, settings, version.task, version.files)
        return cls(
            settings, Taught.load(models, own_card(models, version.task)), left_out_of(connection, version)
        )

    def verdict(self, case: Case) -> Verdict:
        return self._judged(case, self.taught.score(case), self.taught.threshold(case.feed))

    def unseen_verdict(self, case: Case) -> Verdict:
        """A version would flatter itself on what it learnt from."""
        answer = self.left_out.get(case.key)
        return self._judged(case, *answer) if answer else self.verdict(case)

    def _judged(self, case: Case, score: float, learnt: float) -> Verdict:
        chosen = self.settings.feed(case.feed or "").thresholds, self.settings.models.thresholds
        threshold = next(filter(None, (getattr(each, case.detection.task) for each in chosen)), learnt)
        return Verdict(score, score >= threshold)


def own_card(models: ModelSettings, task: Task) -> ModelCard:
    return Detectors(models.model_copy(update={"thresholds": Thresholds()})).card(task)


def compare(archive: Archive, candidate: Version, depth: int = DEPTH) -> Comparison:
    with archive.database.connection() as transaction:
        live = live_version(transaction, candidate.task)
        new = Replay.of(transaction, archive.settings, candidate)
        try:
            old = Replay.of(transaction, archive.settings, live)
        except NotTrainedError:
            return Comparison(live=live.name, candidate=candidate.name)
        reviewed, card = reviewed_cases(transaction, candidate.task), new.taught.card
        if basis_of(old.taught.card.recipe) == basis_of(card.recipe):
            alike = models_like(transaction, card)
            usable = [case for case in reviewed if case.detection.model in alike]
            reviews = trial_on(usable, live, old.unseen_verdict, new.unseen_verdict)
            changes = _changes(newest_cases(transaction, card, depth), old.verdict, new.verdict)
        else:
            before, after = _analysed_anew(archive, transaction, reviewed, (live, candidate))
            either, verdicts = before | after, (_verdicts_in(before), _verdicts_in(after))
            reviews = trial_on([case for case in reviewed if case.key in either], live, *verdicts)
            changes = _changes(either.values(), *verdicts)
    files = candidate.trial if candidate.trial and candidate.trial.against == live.name else None
    return Comparison(live=live.name, candidate=candidate.name, reviews=reviews, files=files).model_copy(
        update=changes
    )


def promote(archive: Archive, candidate: Version, comparison: Comparison, by: str, *, force: bool) -> None:
    """Every agent on every machine uses it from its next batch."""
    if candidate.name == comparison.live:
        raise UsageError(
            f"{candidate.name} is live already; `mediawatch train {candidate.task}` makes another"
        )
    if comparison.is_worse and not force:
        raise UsageError(
            f"{candidate.name} makes more errors than {comparison.live}, so it is not promoted;"
            " train it on more reviews, or add --force"
        )
    summary = comparison.model_dump(mode="json") | {
        "more": len(comparison.more),
        "fewer": len(comparison.fewer),
    }
    with archive.database.connection() as transaction:
        switch(transaction, candidate, comparison.live, by, summary, forced=comparison.is_worse)
    with archive.database.connection() as transaction:
        live_models(transaction, archive.settings)


def trial_on(cases: Sequence[Case], live: Version, old: Verdicts, new: Verdicts) -> Trial | None:
    def errors(verdicts: Verdicts) -> Errors:
        wrong = [case for case in cases if verdicts(case).flagged != case.label]
        return Errors(
            false_flags=round(sum(case.weight for case in wrong if not case.label), 2),
            misses=round(sum(case.weight for case in wrong if case.label), 2),
        )

    labels = round(sum(case.weight for case in cases))
    return Trial(against=live.name, labels=labels, live=errors(old), candidate=errors(new)) if cases else None


def _changes(cases: Iterable[Case], old: Verdicts, new: Verdicts) -> dict[str, object]:
    compared, more, fewer = 0, list[Change](), list[Change]()
    for case in cases:
        compared, before, after = compared + 1, old(case), new(case)
        if before.flagged != after.flagged:
            term = case.detection.detail.get("term")
            (more if after.flagged else fewer).append(
                Change(
                    item=case.subject,
                    feed=case.feed,
                    start_s=case.detection.start_s,
                    term=term if isinstance(term, str) else None,
                    live_score=before.score,
                    candidate_score=after.score,
                )
            )
    more.sort(key=lambda change: -change.candidate_score)
    fewer.sort(key=lambda change: change.candidate_score)
    return {"compared": compared, "more": tuple(more), "fewer": tuple(fewer)}


def _analysed_anew(
    archive: Archive, connection: Connection, reviewed: Sequence[Case], versions: Sequence[Version]
) -> Iterator[dict[str, Case]]:
    """Each version's answers about a sample, from its media."""
    task = versions[0].task
    messages = sample_messages(connection, task, reviewed, ANALYSED_ANEW)
    arrivals = [Arrival(archive.identifier.item(message)) for message in messages]
    with closing(Analyst(archive.settings.models)) as analyst:
        for version in versions:
            models = models_with(connection, archive.settings, task, version.files)
            bench = Workbench(archive.settings, archive.identifier, archive.media, analyst, models=models)
            cases = (
                Case(str(item.id), item.origin.feed, detection, {})
                for answers in bench.analyse(arrivals)
                for item, outcome in answers
                if isinstance(outcome, Findings)
                for detection in outcome.detections
                if detection.task == task
            )
            yield {case.key: case for case in cases}


def _verdicts_in(cases: Mapping[str, Case]) -> Verdicts:
    def verdict(asked: Case) -> Verdict:
        found = cases.get(asked.key)
        return Verdict(found.detection.score, found.detection.flagged) if found else Verdict(0, flagged=False)

    return verdict
