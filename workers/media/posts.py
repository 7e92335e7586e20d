"""The posts in a file: one for a text, and one a row for a table."""

import codecs
import io
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NoReturn, TextIO
from zoneinfo import ZoneInfo

from pydantic import field_validator

from schemas.errors import UnreadableError
from schemas.limits import MAX_TEXT_CHARACTERS
from schemas.values import Frozen, storable
from workers.media import tables
from workers.media.sources import open_source, read_head
from workers.media.tables import Record, Records, column_key
from workers.media.times import read_time

_log = logging.getLogger(__name__)

_USUAL_TIME = (
    "createdat",
    "publishedat",
    "postedat",
    "published",
    "timestamp",
    "datetime",
    "at",
    "date",
    "time",
)
_USUAL_AUTHOR = ("author", "username", "user", "screenname", "authorid", "user.screenname", "account.acct")
_USUAL_ID = ("id", "postid", "tweetid", "sourceid")
_LONGEST_NAME = 2_000
_EXACT_IN_A_SPREADSHEET = 10**15
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_WORKBOOK_SUFFIXES = (".xls", ".xlsx", ".ods")
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


class Columns(Frozen):
    """Which columns hold what, and how to read them. A column left unnamed is found by its usual names."""

    text: str = "text"
    time: str | None = None
    author: str | None = None
    id: str | None = None
    time_zone: ZoneInfo | None = None
    """For times that name no zone."""
    time_format: str | None = None
    """As for `strptime`, such as `%d/%m/%Y %H:%M`."""
    encoding: str = "utf-8-sig"

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)  # Some of Python's codecs are not for text.
            name = codecs.lookup(encoding).name
        except LookupError as error:
            raise ValueError("unknown encoding; use a name such as utf-16 or cp1250") from error
        return "utf-8-sig" if name == "utf-8" else name


@dataclass(frozen=True)
class Row:
    part: int
    """The data row, from 1. Blank rows do not count."""
    text: str
    author: str | None = None
    at: datetime | None = None
    source_id: str | None = None


@dataclass(frozen=True)
class BadRow:
    part: int
    reason: str


def read_posts(path: Path, columns: Columns = Columns()) -> Iterator[Row | BadRow]:  # noqa: B008 - frozen
    """A fault in one row spares the others. A fault of the whole file raises, perhaps after some rows."""
    reader = _RowReader(columns)
    part = 0
    for part, record in enumerate(_read_records(path, columns), 1):
        try:
            yield reader.read(part, record)
        except UnreadableError as error:
            yield BadRow(part, storable(str(error)))
    if part == 0:
        raise UnreadableError("the table has no rows; export it again")


def _read_records(path: Path, columns: Columns) -> Records:
    if tables.is_workbook(read_head(path)):
        yield from tables.read_workbook(path, column_key(columns.text)) or _no_column(columns.text)
        return
    with io.TextIOWrapper(open_source(path), columns.encoding, "surrogatepass") as file:
        try:
            yield from _read_text(path, file, columns.text)
        except UnicodeError as error:
            raise UnreadableError(
                f"the text is not in {columns.encoding.removesuffix('-sig').upper()}; "
                "save it as UTF-8, or name its encoding"
            ) from error


def _read_text(path: Path, file: TextIO, text_column: str) -> Records:
    """A name can only say that text is one post, or that it must be a table. Content decides the rest."""
    key, suffix = column_key(text_column), path.suffix.lower()
    if suffix != ".txt":
        try:
            return tables.read_json(path, file, key)
        except tables.NotJsonError:
            if suffix in _JSON_SUFFIXES:
                raise
        if records := tables.read_delimited(file, key):
            return records
        if suffix in _TABLE_SUFFIXES:
            _no_column(text_column)
        if suffix in _WORKBOOK_SUFFIXES:  # Many sites export HTML under such a name.
            raise UnreadableError("a workbook only by name; open it in a spreadsheet, and save it as xlsx")
    file.seek(0)
    text = file.read(MAX_TEXT_CHARACTERS + 1)
    return iter([{key: text if len(text) > MAX_TEXT_CHARACTERS else text.rstrip()}])


def _no_column(name: str) -> NoReturn:
    raise UnreadableError(f"no column is named {name!r}; name the column to use")


class _RowReader:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._has_warned = False

    def read(self, part: int, record: Record | UnreadableError) -> Row:
        if isinstance(record, UnreadableError):
            raise record
        text = _cell(record, self._columns.text)
        if isinstance(text, list | dict):
            raise UnreadableError(f"{self._columns.text!r} holds no plain text; name the column that does")
        if len(words := _as_text(text)) > MAX_TEXT_CHARACTERS:
            raise UnreadableError(f"the text is longer than {MAX_TEXT_CHARACTERS:,} characters; split it")
        author = _as_text(_cell(record, self._columns.author, _USUAL_AUTHOR)).strip()
        source_id = _as_text(_cell(record, self._columns.id, _USUAL_ID)).strip()
        return Row(
            part, words, author[:_LONGEST_NAME] or None, self._time(record), source_id[:_LONGEST_NAME] or None
        )

    def _time(self, record: Record) -> datetime | None:
        """A time that nobody asked for costs no post: if it is unclear, it stays unknown."""
        columns = self._columns
        value = _cell(record, columns.time, _USUAL_TIME)
        if not _as_text(value).strip():
            return None
        if columns.time is None and "date" in record and value is record["date"] and record.get("time"):
            value = f"{value} {record['time']}"
        try:
            return read_time(value, columns.time_zone, columns.time_format)
        except UnreadableError as error:
            if columns.time or columns.time_zone or columns.time_format:
                raise
            if not self._has_warned:
                _log.warning("Some posts' times stay unknown: %s", error)
                self._has_warned = True
            return None


def _cell(record: Record, name: str | None, usual: tuple[str, ...] = ()) -> object:
    if name is None:
        return next((record[key] for key in usual if key in record), None)
    if column_key(name) not in record:
        _no_column(name)
    return record[column_key(name)]


def _as_text(value: object) -> str:
    """Spreadsheets hold every number as a float, ids among them. One that was rounded must look it."""
    if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_IN_A_SPREADSHEET:
        value = int(value)
    return "" if value is None else storable(str(value))
