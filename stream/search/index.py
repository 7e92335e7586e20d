"""The indexes of picture embeddings.

Each sorts them into lists around centres, so an agent's insert costs little. The centres are chosen anew each
time it has grown about fourfold, while agents go on writing. Each kind of item has its own: the thousands
nearest to a frame are all frames, so in one index a search for pages like it would reach none.
"""

import logging
import math
import time
from typing import NamedTuple

import psycopg
from psycopg import Connection, sql
from psycopg.errors import InsufficientPrivilege

from schemas.errors import ServiceError
from schemas.settings import Settings
from stream.search.hits import KINDS, SearchedKind
from stream.store.database import database_url
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

FEWEST_EMBEDDINGS = 20_000
"""Below this, comparing all of them is quick."""
MOST_LISTS = 1024
"""More would take gigabytes to build."""
CHECK_SECONDS = 600
SAMPLE_PAGES = 1_500

log = logging.getLogger(__name__)


class IndexSize(NamedTuple):
    lists: int
    embeddings: float


def index_sizes(connection: Connection) -> dict[SearchedKind, IndexSize]:
    return {kind: IndexSize(*size) for kind, *size in connection.execute(SQL["sizes"])}


def sample_percent(connection: Connection) -> float:
    """How much of the table of embeddings can be read in a moment."""
    [(pages,)] = connection.execute(SQL["pages"])
    return float(min(100, 100 * SAMPLE_PAGES / max(1, pages)))


def keep_index(settings: Settings) -> None:
    while True:
        try:
            update_index(settings)
        except InsufficientPrivilege:
            return  # A machine that has the owner's login builds it.
        except (psycopg.Error, ServiceError) as error:
            log.warning("the search index was not built, so searches may be slow: %s", error)
        time.sleep(CHECK_SECONDS)


def update_index(settings: Settings) -> bool:
    """Build those that are due, unless another process is at it. Return whether any was built."""
    with database_url(settings) as url, psycopg.connect(url, autocommit=True) as owner:
        [(our_turn,)] = owner.execute(SQL["take_turn"])
        percent, sizes = sample_percent(owner), index_sizes(owner)
        embeddings = {kind: count * 100 / percent for kind, count in owner.execute(SQL["count"], [percent])}
        if not our_turn or not (sizes or sum(embeddings.values()) >= FEWEST_EMBEDDINGS):
            return False
        for kind in KINDS:
            lists = min(MOST_LISTS, 2 ** round(math.log2(embeddings.get(kind, 1)) / 2))
            if kind not in sizes or sizes[kind].lists < lists:
                names = {"lists": lists, "kind": kind, "index": sql.Identifier(f"likeness_{kind}")}
                for step in ("allow_memory", "drop_next", "build_next", "drop_old", "rename_next"):
                    owner.execute(sql.SQL(SQL[step]).format(**names))
        return index_sizes(owner) != sizes
