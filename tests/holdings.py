"""Real files with made-up findings, for tests of the console and of search that need no model."""

import io
from uuid import uuid4

import numpy as np

from schemas.detections import Detection, ModelCard
from schemas.messages import Post, Scan
from tests import records, samples
from workers.analysis.jobs import Embedding, Findings

CARDS = {
    task: ModelCard(task=task, method="default", threshold=0.5, recipe={"made_up": True})
    for task in ("advert", "sexism", "smoking", "tobacco_term")
}


def direction(seed):
    vector = np.random.default_rng(seed).normal(size=512).astype(np.float32)
    return vector / np.linalg.norm(vector)


def stored_picture(system, seed=0):
    file = io.BytesIO()
    samples.picture(seed).save(file, "PNG")
    file.seek(0)
    return system.media.copy(file)


def post(system, text, *, terms=(), vector=None, detail=None, sexism=0.01, smoking=None, **fields):
    message = Post(**{"feed": "social", "text": text, "source_id": uuid4().hex} | fields)
    scores = {"sexism": sexism} | ({"smoking": smoking} if smoking else {})
    return _keep(system, message, scores, text, terms, vector, detail)


def page(system, *, text="", terms=(), vector=None, scores=None, **fields):
    message = Scan(
        **{"feed": "magazines", "media": stored_picture(system), "source_id": uuid4().hex} | fields
    )
    return _keep(system, message, scores or {"advert": 0.01, "smoking": 0.01}, text, terms, vector, None)


def video(system, scores=None, *, path=None, **fields):
    """`scores` maps seconds to scores. With no path, it has no file."""
    media = {"media": system.media.put(path)} if path else {}
    item = records.segment(system, uuid4().hex, **media, **fields)
    records.commit(system, (item, records.seconds(item, scores)))
    return item.id


def _keep(system, message, scores, text, terms, vector, detail):
    def detection(task, score, detail):
        return Detection(task=task, score=score, flagged=score >= 0.5, model=CARDS[task].id, detail=detail)

    detections = [detection(task, score, detail or {}) for task, score in scores.items()]
    for term in terms:
        start = text.index(term)
        detections.append(
            detection("tobacco_term", 0.9, {"term": term, "start": start, "end": start + len(term)})
        )
    place = 0 if message.kind == "post" else None
    embeddings = () if vector is None else (Embedding("clip-made-up", vector, picture=place),)
    item = system.identifier.item(message)
    records.commit(system, (item, Findings(tuple(detections), tuple(CARDS.values()), text, embeddings)))
    return item.id
