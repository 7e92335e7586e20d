"""An archive with the texts, embeddings, flags and reviews that pages and searches have to get through.

Words follow Zipf's law. A picture's embedding has a part that all share, as CLIP's do, a part for its kind,
one for its feed, one for each of three things in it, and noise.
"""

import math
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
import psycopg
from pgvector import HalfVector
from pgvector.psycopg import register_vector

from benchmarks.archive import QUARTER_S, Feed, generate
from stream.search.hits import SearchedKind
from stream.search.index import update_index
from stream.store.archive import Archive
from stream.store.database import database_url
from stream.store.queries import queries_beside
from workers.picture import Vectors

SQL = queries_beside(__file__)

THINGS = 2_000
AT_ONCE = 2_000
MEAN_WORDS = {"post": 25, "scan": 200}
SHARE_WITH_TEXT = {"post": 1, "scan": 0.5, "segment": 0}
MEAN_PICTURES = {"post": 0.2, "scan": 1, "segment": 1.5}

rng = np.random.default_rng(0)


def feeds_of(items: int) -> list[Feed]:
    """Each ends now. The channels have six-second segments, and the others span a quarter."""

    def ending_now(name: str, kind: SearchedKind, share: float) -> Feed:
        count = round(items * share)
        step_s = 6 if kind == "segment" else QUARTER_S / count
        return Feed(name, kind, count, step_s, datetime.now(UTC) - timedelta(seconds=count * step_s))

    return [
        ending_now("magazines", "scan", 0.18),
        ending_now("posters", "scan", 0.02),
        ending_now("social", "post", 0.45),
        ending_now("chinese", "post", 0.05),
        ending_now("tv-1", "segment", 0.25),
        ending_now("tv-2", "segment", 0.05),
    ]


def fill(archive: Archive, items: int) -> None:
    from open_clip import SimpleTokenizer

    from workers.encoders import Encoders

    # CLIP's vocabulary is roughly in order of frequency.
    english = [token.removesuffix("</w>") + " " for token in SimpleTokenizer().encoder if "</w>" in token]
    english = [word for word in english[256:] if word.isascii()]
    chinese = [chr(0x4E00 + 7 * place) for place in range(2_900)]
    things = Encoders(archive.settings.models).multilingual.embed(english[300 : 300 + THINGS])
    things = _unit(things - things.mean(axis=0))
    shared, feeds = _directions(1), feeds_of(items)
    kinds = dict(zip(MEAN_PICTURES, _directions(3), strict=True))

    with database_url(archive.settings) as url, psycopg.connect(url, autocommit=True) as owner:
        register_vector(owner)
        drops, makes = zip(*owner.execute(SQL["postponed"]), strict=True)
        owner.execute(";".join(drops))
        generate(archive, feeds)
        owner.execute(SQL["clear"])
        for feed in feeds:
            look = 0.7 * shared + 0.3 * kinds[feed.kind] + 0.15 * _directions(1)
            analyses = [analysis for (analysis,) in owner.execute(SQL["analyses"], [feed.name])]
            for start in range(0, len(analyses), AT_ONCE):
                some = np.array(analyses[start : start + AT_ONCE])
                words = chinese if feed.name == "chinese" else english
                _copy(owner, "texts", ((*row, feed.name) for row in _texts(some, feed.kind, words)))
                _copy(owner, "embeddings", _pictures(some, feed.kind, look, things))
                owner.execute(SQL["other_embeddings"], {"first": int(some[0]), "last": int(some[-1])})
        for query in (*makes, SQL["terms"], SQL["reviews"], SQL["rejections"], "VACUUM ANALYZE"):
            owner.execute(query)
    update_index(archive.settings)


def _texts(analyses: np.ndarray, kind: str, words: Sequence[str]) -> Iterator[tuple[object, ...]]:
    for analysis in analyses[rng.random(len(analyses)) < SHARE_WITH_TEXT[kind]].tolist():
        ranks = _zipf(len(words), 1 + int(rng.exponential(MEAN_WORDS[kind])))
        yield analysis, "".join([words[rank] for rank in ranks.tolist()])


def _pictures(
    analyses: np.ndarray, kind: str, look: Vectors, things: Vectors
) -> Iterator[tuple[object, ...]]:
    counts = (MEAN_PICTURES[kind] + rng.random(len(analyses))).astype(int)
    places = [
        (int(analysis), n) for analysis, count in zip(analyses, counts, strict=True) for n in range(count)
    ]
    seen = sum(weight * things[_zipf(THINGS, len(places))] for weight in (0.35, 0.25, 0.2))
    vectors = _unit(look + seen + 0.35 * _directions(len(places)))
    for (analysis, n), vector in zip(places, vectors, strict=True):
        second, picture = 3.0 * n if kind == "segment" else None, n if kind == "post" else None
        yield analysis, second, picture, "clip-generated", HalfVector(vector)


def _copy(owner: psycopg.Connection, table: str, rows: Iterator[tuple[object, ...]]) -> None:
    """In binary, which spares parsing the vectors."""
    with owner.cursor().copy(SQL[table]) as copy:
        copy.set_types(
            ["int8", "text", "text"] if table == "texts" else ["int8", "float8", "int2", "text", "halfvec"]
        )
        for row in rows:
            copy.write_row(row)


def _zipf(ranks: int, count: int) -> np.ndarray:
    return (np.exp(rng.random(count) * math.log(ranks + 1)) - 1).astype(int)


def _directions(count: int) -> Vectors:
    return _unit(rng.standard_normal((count, 512), np.float32))


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)
