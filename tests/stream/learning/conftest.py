"""An archive with made-up scores and embeddings, under the id of the real smoking model."""

from dataclasses import replace
from uuid import uuid4

import numpy as np
import pytest

from schemas.detections import Detection
from schemas.messages import Scan
from schemas.models import ModelSettings
from stream.store.reviews import Answer, decide
from tests import holdings, records
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Embedding, Findings


class MadeUp:
    """Pictures of one `look` resemble each other."""

    def __init__(self, archive):
        self.archive = archive
        self.card = Detectors(ModelSettings()).card("smoking")
        self._media = holdings.stored_picture(archive)
        self._chance = np.random.default_rng(0)

    def vector(self, look):
        vector = holdings.direction(look) + 0.6 * holdings.direction(self._chance.integers(10**9))
        return vector / np.linalg.norm(vector)

    def pages(self, count, look, score, present=None, feed="magazines", card=None):
        card = card or self.card
        found = Detection(task="smoking", score=score, flagged=score >= 0.5, model=card.id)
        scans = [Scan(feed=feed, media=self._media, source_id=uuid4().hex) for _ in range(count)]
        items = [self.archive.identifier.item(scan) for scan in scans]
        seen = ((Embedding("clip-made-up", self.vector(look)),) for _ in items)
        records.commit(self.archive, *((item, Findings((found,), (card,), "", next(seen))) for item in items))
        for item in items if present is not None else ():
            self.review(item.id, present)
        return [item.id for item in items]

    def video(self, scores, looks, **fields):
        """`looks` maps the first second of each scene to its look."""
        item = records.segment(self.archive, uuid4().hex, **fields)
        findings = records.seconds(item, scores)
        findings = replace(
            findings,
            detections=tuple(each.model_copy(update={"model": self.card.id}) for each in findings.detections),
            cards=(self.card,),
            embeddings=tuple(Embedding("clip-made-up", self.vector(looks[at]), at) for at in looks),
        )
        records.commit(self.archive, (item, findings))
        return item.id

    def review(self, item, present, start=None, end=None, task="smoking"):
        with self.archive.database.connection() as transaction:
            return decide(transaction, "rita", [Answer(item, task, present, True, None, start, end)])


@pytest.fixture
def made_up(archive):
    return MadeUp(archive)
