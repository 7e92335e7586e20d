"""What several commands take, check and open in the same way."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated
from uuid import UUID

from typer import Argument

from schemas.errors import UsageError

if TYPE_CHECKING:
    from psycopg import Connection

Subject = Annotated[str, Argument(metavar="ITEM", help="The id of an item or of an incident.")]


def item_or_incident(typed: str) -> UUID | int:
    with suppress(ValueError):
        return UUID(typed.strip())
    if typed.strip().isdecimal() and len(typed.strip()) < 19:
        return int(typed)
    raise UsageError(f"{typed} is no id from audit.items or audit.incidents")


def writable(path: Path) -> Path:
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"{path}: name a file in a folder that exists")
    return path


@contextmanager
def one_transaction() -> Iterator["Connection"]:
    from schemas.settings import load_settings
    from stream.store.database import open_database

    with open_database(load_settings()) as database, database.connection() as transaction:
        yield transaction
