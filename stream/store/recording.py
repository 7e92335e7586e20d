"""Record analyses, each at most once."""

from collections.abc import Sequence

from pgvector import HalfVector
from psycopg import Connection
from psycopg.rows import class_row

from schemas.creatives import MOST_COSINE_DISTANCE, MOST_DIFFERENT_BITS
from schemas.messages import Rejected
from stream.items import Item, findings_of
from stream.store import outbox
from stream.store.acceptance import accept
from stream.store.queries import as_columns, as_rows, queries_beside
from workers.analysis.jobs import Findings, Outcome, Rejection

SQL = queries_beside(__file__)


def record(transaction: Connection, answers: Sequence[tuple[Item, Outcome]]) -> None:
    """Add the items, what was found in them, and a notice for each that ends as rejected."""
    accept(transaction, [item for item, _ in answers])
    new = _add_analyses(transaction, answers)
    _add_findings(transaction, new)
    _add_embeddings(transaction, new)
    rejected = transaction.cursor(row_factory=class_row(Rejected)).execute(SQL["conclude"], [list(new)])
    outbox.put(transaction, [outbox.Letter("rejected", str(notice.item), notice) for notice in rejected])
    kinds = {item.kind for item, _ in answers}
    if "scan" in kinds:
        transaction.execute(SQL["place_adverts"], [list(new), MOST_DIFFERENT_BITS, MOST_COSINE_DISTANCE])
    if "segment" in kinds:
        transaction.execute(SQL["rejoin_incidents"], [list(new)])
    transaction.execute(SQL["await_alerts"], [list(new)])


def _add_analyses(transaction: Connection, answers: Sequence[tuple[Item, Outcome]]) -> dict[int, Findings]:
    """The findings of the answers that were not on record, by their new analysis ids."""
    by_key = {item.key: (item, outcome) for item, outcome in answers}
    # Two agents that each finish a piece must see each other's, or neither would conclude the video.
    transaction.execute(SQL["take_turns"], [[item.id for item, _ in answers if item.pieces > 1]])
    rows = as_rows(
        {"item": item.id, "attempt": attempt, "piece": piece, "pieces": item.pieces}
        | (
            {"models": [], "reason": outcome.reason}
            if isinstance(outcome, Rejection)
            else {"models": [card.id for card in outcome.cards]}
        )
        for (_, attempt, piece), (item, outcome) in by_key.items()
    )
    added = transaction.execute(SQL["add_analyses"], rows)
    return {analysis: findings_of(*by_key[item, attempt, piece]) for analysis, item, attempt, piece in added}


def _add_findings(transaction: Connection, new: dict[int, Findings]) -> None:
    cards = {card.id: card for findings in new.values() for card in findings.cards}
    tables: dict[str, list[dict[str, object]]] = {
        "add_models": [{"model": model, **card.model_dump()} for model, card in cards.items()],
        "add_detections": [{"analysis": key, **dict(each)} for key in new for each in new[key].detections],
        "add_gaps": [{"analysis": key, **dict(each)} for key in new for each in new[key].gaps],
        "add_texts": [{"analysis": key, "text": new[key].text} for key in new if new[key].text],
    }
    for query, rows in tables.items():
        if rows:
            transaction.execute(SQL[query], as_rows(rows))


def _add_embeddings(transaction: Connection, new: dict[int, Findings]) -> None:
    rows = [
        (analysis, each.start_s, each.picture, each.encoder, HalfVector(each.vector))
        for analysis, findings in new.items()
        for each in findings.embeddings
    ]
    if rows:
        transaction.execute(SQL["add_embeddings"], as_columns(rows))
