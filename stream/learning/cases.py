"""The archive's detections as cases, each with its stored embeddings and what reviewers said of it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from psycopg import Connection

from schemas.detections import Detection, ModelCard
from schemas.messages import Message, parse
from schemas.values import Kind
from stream.store.queries import as_vector, queries_beside
from workers.learning.cases import Case, thinned
from workers.learning.lessons import basis_of, features_of
from workers.picture import Vectors

SQL = queries_beside(__file__)

KINDS: Mapping[str, list[Kind]] = {
    "advert": ["scan"],
    "sexism": ["scan", "post"],
    "smoking": ["scan", "post", "segment"],
    "tobacco_term": ["scan", "post"],
}
MOST_REVIEWED_ITEMS = 10_000
_BATCH = 2_000


def models_like(connection: Connection, card: ModelCard) -> set[str]:
    """The models on record whose own scores can stand for this one's."""
    recipes = connection.execute(SQL["recipes"], [card.task])
    return {model for model, recipe in recipes if basis_of(recipe) == basis_of(card.recipe)}


def reviewed_cases(connection: Connection, task: str) -> list[Case]:
    rows = connection.execute(SQL["reviewed"], {"task": task, "most": MOST_REVIEWED_ITEMS})
    return _with_features(connection, thinned([_case(task, row) for row in rows]))


def newest_cases(transaction: Connection, card: ModelCard, most: int) -> Iterator[Case]:
    models = list(models_like(transaction, card))
    asked = {"task": card.task, "kinds": KINDS[card.task], "models": models, "most": most}
    with transaction.cursor("newest") as cursor:
        cursor.execute(SQL["newest"], asked)
        while models and (rows := cursor.fetchmany(_BATCH)):
            yield from _with_features(transaction, [_case(card.task, row) for row in rows])


def sample_messages(connection: Connection, task: str, reviewed: Sequence[Case], most: int) -> list[Message]:
    """Up to `most` that were reviewed, and as many of the newest."""
    asked = {"detections": [case.number for case in reviewed], "kinds": KINDS[task], "most": most}
    return [parse(kind, value.encode()) for kind, value in connection.execute(SQL["messages"], asked)]


def _case(task: str, row: Sequence[Any]) -> Case:
    number, item, feed, label, aired_s, *answer = row
    fields = zip(("score", "flagged", "start_s", "end_s", "model", "detail"), answer, strict=True)
    return Case(str(item), feed, Detection(task=task, **dict(fields)), {}, label, aired_s, number=number)


def _with_features(connection: Connection, cases: Sequence[Case]) -> list[Case]:
    """Terms learn only a threshold, so they have none."""
    numbers = [case.number for case in cases if case.detection.task != "tobacco_term"]
    stored: dict[int | None, dict[str, list[Vectors]]] = defaultdict(lambda: defaultdict(list))
    for number, encoder, vector in connection.execute(SQL["embeddings"], [numbers], binary=True):
        stored[number][encoder].append(as_vector(vector))
    return [replace(case, features=features_of(stored[case.number])) for case in cases]
