"""Named queries, kept in a `.sql` file beside the module that runs them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic_core import to_json

if TYPE_CHECKING:
    from pgvector import HalfVector

    from workers.picture import Vectors


def queries_beside(module_file: str) -> dict[str, str]:
    """Each query starts with a line `-- name: its_name`."""
    text = Path(module_file).with_suffix(".sql").read_text("utf-8")
    _, *parts = re.split(r"^-- name: (\w+)$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def as_rows(rows: Iterable[Mapping[str, object]]) -> dict[str, str]:
    """Many rows as the one parameter `rows`, for `jsonb_to_recordset`."""
    return {"rows": to_json(list(rows)).decode()}


def as_columns(rows: Iterable[Sequence[object]]) -> list[list[object]]:
    """Many rows as an array for each column, for `unnest`. It suits bytes and vectors, which JSON does not.

    COPY would too, but no time-out frees the locks of a client that freezes inside one.
    """
    return [list(column) for column in zip(*rows, strict=True)]


def as_vector(stored: "HalfVector") -> "Vectors":
    return stored.to_numpy().astype("float32")
