"""The table of ratings beside an operator's recordings."""

import io
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from schemas.errors import UnreadableError, UsageError
from schemas.values import explain
from schemas.viewings import Stars
from workers.media.tables import read_delimited

MANIFEST = "ratings.csv"


class Row(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    path: str = Field(min_length=1)
    viewer: str = Field(min_length=1)
    advert: str = Field(min_length=1)
    rating: Stars

    @field_validator("path")
    @classmethod
    def _on_any_system(cls, path: str) -> str:
        return path.replace("\\", "/")


def read_manifest(folder: Path) -> list[Row]:
    """Its faults are found at once, and not after hours of reading recordings."""
    if not (manifest := folder / MANIFEST).is_file():
        raise UsageError(f"{folder}: must be a folder of recordings with a {MANIFEST} in it")
    try:
        records = read_delimited(io.StringIO(manifest.read_text("utf-8-sig")), "rating")
    except OSError as error:
        raise UsageError(f"{manifest}: {error.strerror}") from None
    except UnicodeDecodeError:
        records = None
    if records is None:
        raise UsageError(f"{manifest}: must be a UTF-8 table with the columns path, viewer, advert, rating")
    rows: dict[tuple[str, str], Row] = {}
    for number, record in enumerate(records, 1):
        where = f"{manifest}, row {number}"
        if isinstance(record, UnreadableError):
            raise UsageError(f"{where}: {record}")
        try:
            row = Row.model_validate(record)
        except ValidationError as error:
            raise UsageError(f"{where}: {explain(error)}") from None
        if rows.setdefault((row.viewer, row.advert), row) is not row:
            raise UsageError(f"{where}: this viewer has rated this advert already; keep one row")
        if not (folder / row.path).is_file():
            raise UsageError(f"{where}: there is no file {folder / row.path}")
    return list(rows.values())
