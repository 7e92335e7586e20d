"""Each feed is read by one process at a time, whatever the number of machines."""

import threading

from psycopg import Connection

from stream.outages import OUTAGES
from stream.store.database import Database
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


class Claims:
    """Advisory locks on one connection, so that they end with the process."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._connection: Connection | None = None
        self._one_at_a_time = threading.Lock()

    def holds(self, feed: str) -> bool:
        """Take the feed if it is free. Ask before each commit: a lost connection frees it for others."""
        with self._one_at_a_time:
            connection = self._connection = self._connection or self._database.getconn()
            try:
                with connection.transaction():
                    return connection.execute(SQL["claim"], [feed]).fetchone() == (True,)
            except OUTAGES:
                self.close()
                raise

    def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()
            self._database.putconn(connection)
