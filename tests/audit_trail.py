"""A small record with one of everything, and ways to look at it."""

import io
from dataclasses import dataclass, replace

import numpy as np

from schemas.detections import Detection, Gap, ModelCard
from schemas.messages import Post
from stream.audit.sealing import seal
from stream.audit.sweeping import turn_away
from stream.audit.verification import Verification
from stream.items import Item
from stream.store import reviews
from tests.records import commit, seconds, segment
from workers.analysis.jobs import Embedding, Findings

TERMS = ModelCard(task="tobacco_term", method="default", threshold=0.5, recipe={"made_up": True})


def post(system, word="zarzuela", *, author="ada", picture=None, **fields):
    """A post that has passed the door, and its findings, with `word` in every place that can hold content."""
    pictures = (system.media.copy(io.BytesIO(picture)),) if picture else ()
    text = f"I smoke {word}"
    about = {"source": f"{word}.csv", "source_id": word, "meta": {"about": word}, "feed": "social"} | fields
    item = system.identifier.item(Post(text=text, author=author, pictures=pictures, **about))
    turn_away(system, [item])
    detail = {"term": word, "start": 8, "end": len(text)}
    term = Detection(task="tobacco_term", score=0.9, flagged=True, model=TERMS.id, detail=detail)
    embedding = Embedding(encoder="made-up", start_s=None, vector=np.ones(4, np.float32))
    return item, Findings((term,), (TERMS,), text=text, embeddings=(embedding,))


def review(system, item, note="looks right", task="tobacco_term"):
    with system.database.connection() as transaction:
        reviews.decide(transaction, "rita", [reviews.Answer(item.id, task, present=True, flagged=True)], note)


@dataclass(frozen=True)
class Trail:
    video: Item
    post: Item


def fill(system):
    video = segment(system, media=system.media.copy(io.BytesIO(b"a video")))
    gap = Gap(start_s=5.5, end_s=6, reason="damaged")
    commit(system, (video, replace(seconds(video, {1: 0.9, 2: 0.99}), gaps=(gap,))))
    commit(system, posted := post(system, picture=b"a picture"))
    review(system, posted[0])
    with system.database.connection() as transaction:
        transaction.execute(
            "INSERT INTO record.promotions (task, version, forced, comparison, promoted_by)"
            " VALUES ('smoking', 'v1', false, '{}', 'rita')"
        )
    seal(system)
    return Trail(video, posted[0])


def faults(system, **options):
    return list(Verification(system, **options).faults())


def tables_holding(site, word):
    tables = site.sql("SELECT schemaname, tablename FROM pg_tables WHERE schemaname IN ('record', 'state')")
    searches = (
        f"SELECT '{table}' FROM {schema}.{table} AS row WHERE strpos(row::text, '{word}') > 0"
        for schema, table in tables
    )
    return {table for (table,) in site.sql(" UNION ".join(searches))}
