import numpy as np
import pytest

from schemas.detections import Detection
from schemas.messages import Inline, Scan
from stream.store.reviews import Answer, decide
from tests.records import CARD, commit
from workers.analysis.jobs import Embedding, Findings

pytestmark = pytest.mark.services


def page(system, title, fingerprint, vector=(1, 0), **flags):
    item = system.identifier.item(Scan(feed="press", title=title, media=Inline(data=b"page"), page=1))
    flags["advert"] = 0.9, {"industry": "cars", "fingerprint": fingerprint.ljust(64, "0")}
    found = [
        Detection(task=task, score=score, flagged=True, model=CARD.id, detail=detail)
        for task, (score, detail) in flags.items()
    ]
    return item, Findings(tuple(found), (CARD,), embeddings=(Embedding("clip-x", np.float32(vector)),))


def test_placements_of_one_advert_share_a_creative(site, system):
    commit(system, page(system, "first", ""), page(system, "again", "ff"), page(system, "other", "f" * 32))
    commit(system, page(system, "later", "0f"), page(system, "same layout", "", vector=(0, 1)))
    groups = site.sql(
        "SELECT array_agg(title ORDER BY title) FROM audit.adverts GROUP BY creative ORDER BY 1"
    )
    assert groups == [(["again", "first", "later"],), (["other"],), (["same layout"],)]


def test_adverts_rank_by_concern_with_reasons_that_reviews_override(site, system):
    sexist = page(system, "sexist", "", sexism=(0.9, {"form": "stereotype", "quote": "So easy, she can."}))
    commit(system, page(system, "plain", ""), page(system, "smoky", "", smoking=(0.7, {})), sexist)
    ranked = "SELECT title, concern, reasons FROM audit.adverts ORDER BY concern DESC, title"
    assert site.sql(ranked) == [
        ("sexist", 0.9, "sexism: stereotype, “So easy, she can.”"),
        ("smoky", 0.7, "smoking"),
        ("plain", 0, None),
    ]
    with system.database.connection() as transaction:
        decide(transaction, "reviewer", [Answer(sexist[0].id, "sexism", present=False, flagged=True)])
    assert site.sql(ranked)[-1] == ("sexist", 0, None)
