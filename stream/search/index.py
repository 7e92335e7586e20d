"""The index of picture embeddings.

It sorts them into lists around centres, so an agent's insert costs little. The centres are chosen anew each
time the archive has grown about fourfold, while agents go on writing.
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


def index_size(connection: Connection) -> IndexSize | None:
    row = connection.execute(SQL["size"]).fetchone()
    return IndexSize(*row) if row else None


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
    """Build it if it is due and no other process is at it. Return whether it was built."""
    with database_url(settings) as url, psycopg.connect(url, autocommit=True) as owner:
        [(our_turn,)] = owner.execute(SQL["take_turn"])
        percent = sample_percent(owner)
        [(sampled,)] = owner.execute(SQL["count"], [percent])
        embeddings, size = sampled * 100 / percent, index_size(owner)
        if not our_turn or embeddings < FEWEST_EMBEDDINGS:
            return False
        lists = min(MOST_LISTS, 2 ** round(math.log2(embeddings) / 2))
        if size and size.lists >= lists:
            return False
        for step in ("allow_memory", "drop_next", "build_next", "drop_old", "rename_next"):
            owner.execute(sql.SQL(SQL[step]).format(lists=lists))
        return True
