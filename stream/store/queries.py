"""Named queries, kept in a `.sql` file beside the module that runs them."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic_core import to_json


def queries_beside(module_file: str) -> dict[str, str]:
    """Each query starts with a line `-- name: its_name`."""
    text = Path(module_file).with_suffix(".sql").read_text("utf-8")
    _, *parts = re.split(r"^-- name: (\w+)$", text, flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def as_rows(rows: Iterable[Mapping[str, object]]) -> dict[str, str]:
    """Many rows as the one parameter `rows`, for `jsonb_to_recordset`."""
    return {"rows": to_json(list(rows)).decode()}
