"""A small made-up record of March 2026, whose figures can be worked out by eye."""

import hashlib
from datetime import UTC, datetime

from schemas.detections import Detection, ModelCard
from schemas.messages import Inline, Post, Scan
from stream.audit.erasure import erase_items
from stream.store.acceptance import accept
from stream.store.reviews import Answer, decide, undo
from tests.records import commit, seconds, segment
from workers.analysis.jobs import Findings, Rejection

CARDS = {
    task: ModelCard(task=task, method="default", threshold=0.5, recipe={"made_up": True})
    for task in ("advert", "sexism", "tobacco_term")
}
MARCH = datetime(2026, 3, 10, 12, tzinfo=UTC)


def fill(archive):
    _television(archive)
    _magazines(archive)
    _posts(archive)


def smoking(archive, name, smoky, **fields):
    """Record a minute of video with smoking in the given seconds, and return its item."""
    item = segment(archive, name, **{"duration_s": 60} | fields)
    commit(archive, (item, seconds(item, dict.fromkeys(smoky, 0.9))))
    return item


def page(archive, title, number, industry=None, sexism=0.1, *, advert=None, **fields):
    """An advert if it has an industry. Pages with the same `advert` show the same creative."""
    fields = {"feed": "press", "at": MARCH, "media": Inline(data=b"pdf")} | fields
    item = archive.identifier.item(Scan(title=title, page=number, **fields))
    if not industry:
        return item, _findings(_found("advert", 0.1))
    fingerprint = hashlib.sha256(repr(advert or (title, number)).encode()).hexdigest()
    described = _found("advert", 0.9, industry=industry, fingerprint=fingerprint)
    return item, _findings(described, _found("sexism", sexism, form="stereotype"))


def post(archive, text, sexism=0.1, terms=(), **fields):
    item = archive.identifier.item(Post(**{"feed": "social", "at": MARCH, "text": text} | fields))
    spans = [{"term": term, "start": text.index(term), "end": text.index(term) + len(term)} for term in terms]
    return item, _findings(_found("sexism", sexism), *(_found("tobacco_term", 0.9, **span) for span in spans))


def review(archive, item, task, *, present, flagged=True, **fields):
    with archive.database.connection() as transaction:
        return decide(transaction, "reviewer", [Answer(item.id, task, present, flagged, **fields)])


def _television(archive):
    """From 19:58 UTC, which is 20:58 in Rome: a minute of news, 30 s of nothing, and two minutes of film."""
    smoking(archive, "news", [10, 11, 12, 15], after_s=-120, title="News")
    film = smoking(archive, "film", range(28, 33), after_s=-30, title="Film")
    steam = smoking(archive, "steam", range(20, 26), after_s=30, title="Film")
    review(archive, film, "smoking", present=True, start=28, end=33)
    review(archive, steam, "smoking", present=False)
    smoking(archive, "tape", [3, 4, 5], after_s=None)


def _magazines(archive):
    sexist = page(archive, "Motor", 2, "cars", 0.8, advert="coupé", source="march.pdf")
    mistaken = page(archive, "Motor", 3, "food")
    commit(
        archive,
        page(archive, "Motor", 1),
        sexist,
        mistaken,
        page(archive, "Motor", 4),
        page(archive, "Home", 1, "cars", 0.7, advert="coupé"),
        page(archive, "Home", 2, "food", 0.6),
        (page(archive, "Home", 3)[0], Rejection("the page is damaged")),
        page(archive, "Almanac", 1, "travel", at=None),
    )
    review(archive, sexist[0], "sexism", present=True)
    review(archive, mistaken[0], "advert", present=False)


def _posts(archive):
    scores = {
        "confirmed": 0.9,
        "overturned": 0.9,
        "undone": 0.9,
        "missed": 0.2,
        "harmless": 0.1,
        "erased": 0.1,
    }
    posts = {text: post(archive, text, score) for text, score in scores.items()}
    commit(archive, *posts.values(), post(archive, "Vape, vape or cigar", terms=["Vape", "vape", "cigar"]))
    commit(archive, post(archive, "undated", 0.9, at=None))
    review(archive, posts["confirmed"][0], "sexism", present=True)
    review(archive, posts["overturned"][0], "sexism", present=False)
    review(archive, posts["missed"][0], "sexism", present=True, flagged=False, sampled=True)
    review(archive, posts["harmless"][0], "sexism", present=False, flagged=False, sampled=True)
    slip = review(archive, posts["undone"][0], "sexism", present=False)
    with archive.database.connection() as transaction:
        undo(transaction, "reviewer", slip)
        accept(transaction, [post(archive, "pending")[0]])
        erase_items(transaction, [posts["erased"][0].id], by="operator")


def _found(task, score, **detail):
    return Detection(task=task, score=score, flagged=score >= 0.5, model=CARDS[task].id, detail=detail)


def _findings(*detections):
    return Findings(detections, tuple(CARDS.values()))
