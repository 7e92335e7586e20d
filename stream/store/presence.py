"""Which agents are alive, on any machine: each keeps a named connection to Postgres."""

from typing import get_args

from psycopg import Connection

from schemas.values import Kind
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def agent_name(kind: Kind) -> str:
    return f"mediawatch {kind} agent"


def running_agents(connection: Connection) -> set[Kind]:
    names = {name for (name,) in connection.execute(SQL["connected"])}
    return {kind for kind in get_args(Kind) if agent_name(kind) in names}
