"""Bring a database up to this program's schema."""

from importlib.resources import files

from psycopg import Connection

from schemas.errors import ServiceError
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def migrate(connection: Connection) -> None:
    """Apply what is missing, all or nothing. Processes that start together take turns."""
    known = {int(file.name[:3]): file for file in files("migrations").iterdir() if file.name.endswith(".sql")}
    with connection.transaction():
        connection.execute(SQL["take_turn"])
        applied = _applied(connection)
        if newer := applied - known.keys():
            raise ServiceError(
                f"the database has migration {max(newer)}, from a newer mediawatch than this one; upgrade it"
            )
        for number in sorted(known.keys() - applied):
            connection.execute(known[number].read_text("utf-8"))
            connection.execute(SQL["note_applied"], [number, known[number].name])


def _applied(connection: Connection) -> set[int]:
    if connection.execute(SQL["is_new"]).fetchone() == (True,):
        connection.execute(SQL["prepare"])
    return {number for (number,) in connection.execute(SQL["applied"])}
