"""The rows of a file of posts: CSV, TSV, a workbook, JSON or JSON Lines."""

import csv
import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise, repeat
from pathlib import Path
from typing import TextIO

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from schemas.errors import UnreadableError
from workers.media.sources import open_source

Record = Mapping[str, object]
"""A row's values, each under the `column_key` of its column."""
Records = Iterator[Record | UnreadableError]

NO_DELIMITER = "\x1f"
"""For a table of one column. A spreadsheet that would separate by semicolons leaves its commas unquoted."""
_DELIMITERS = NO_DELIMITER + ",;\t|"
_HEADER_REACH = 20
"""Titles and notes may fill this many rows above the header."""
_MAX_WHOLE_BYTES = 256 * 2**20
"""Workbooks and JSON documents are parsed in one piece."""
_LONGEST_LINE = 2**26
_WORKBOOK = re.compile(rb"PK\x03\x04|\xd0\xcf\x11\xe0")

csv.field_size_limit(_LONGEST_LINE)


class NotJsonError(UnreadableError):
    """The file may still be a delimited table, or plain text."""


def column_key(name: object) -> str:
    """`Created At`, `created_at` and `createdAt` are one column."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", str(name)).casefold()


def is_workbook(head: bytes) -> bool:
    return _WORKBOOK.match(head) is not None


def read_workbook(path: Path, text_column: str) -> Records | None:
    """The rows of every visible sheet that has the text column; None when no sheet has."""
    _check_fits_memory(path, "save it as CSV")
    try:
        with open_source(path) as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [
            sheet for name in names if (sheet := book.get_sheet_by_name(name, load_merged_cells=False)).height
        ]
    except PasswordError as error:
        raise UnreadableError("the workbook needs a password; save a copy without one") from error
    except CalamineError as error:
        raise UnreadableError(
            "an archive, a document or a damaged workbook; unpack it, or save it as PDF, xlsx or CSV"
        ) from error
    tables = [table for sheet in sheets if (table := _under_header(sheet.iter_rows(), text_column))]
    return chain.from_iterable(tables) if tables else None


def read_delimited(file: TextIO, text_column: str) -> Records | None:
    """The delimiter is the one that yields the widest header with the text column; None when none does."""
    file.seek(0)
    top = list(islice(iter(lambda: file.readline(2**16), ""), _HEADER_REACH))
    headers = {
        delimiter: (len(header), -number)
        for delimiter in _DELIMITERS
        for number, line in enumerate(top)
        if _is_header(
            header := next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)), text_column
        )
    }
    if not headers:
        return None
    delimiter = max(_DELIMITERS, key=lambda each: headers.get(each, (0, 0)))
    file.seek(0)
    return _under_header(_split(file, delimiter), text_column)


def _split(lines: Iterator[str], delimiter: str) -> Iterator[list[str]]:
    """Where quotes do not pair up they are plain text, so that one stray quote swallows no later rows."""
    given_back: deque[str] = deque()
    taken: list[str] = []

    def take() -> str:
        taken.append(given_back.popleft() if given_back else next(lines, ""))
        return taken[-1]

    while True:
        taken.clear()
        try:
            row = next(csv.reader(iter(take, ""), delimiter=delimiter, skipinitialspace=True, strict=True))
        except StopIteration:
            return
        except csv.Error:
            row = taken[0].rstrip("\r\n").split(delimiter)
            given_back.extendleft(filter(None, reversed(taken[1:])))
        yield row


def read_json(path: Path, file: TextIO, text_column: str) -> Records:
    """JSON Lines, a list of objects, or an object that holds such a list."""
    top = list(islice(filter(str.strip, iter(lambda: file.readline(_LONGEST_LINE), "")), _HEADER_REACH))
    file.seek(0)
    if not any(line.lstrip().startswith(("{", "[")) for line in top[:2]):
        raise NotJsonError("not valid JSON or JSON Lines at line 1; export it again")
    # In one document, a comma or a bracket comes between any two objects.
    is_object = [isinstance(_parse(line), dict) for line in top]
    if len(top) > 1 and (is_object[0] or any(map(all, pairwise(is_object)))):
        return chain.from_iterable(
            _json_records(_parse(line), text_column) for line in filter(str.strip, file)
        )
    _check_fits_memory(path, "save it as JSON Lines")
    document = file.read()
    try:
        return _json_records(json.loads(document, strict=False), text_column)
    except (ValueError, RecursionError) as error:
        raise NotJsonError(f"not valid JSON ({error}); export it again") from error


def _json_records(value: object, text_column: str) -> Records:
    if isinstance(value, dict) and text_column not in _flat(value):
        lists = (inner for inner in _flat(value).values() if isinstance(inner, list))
        value = next((each for each in lists if any(_has(row, text_column) for row in each)), value)
    for row in value if isinstance(value, list) else [value]:
        yield (
            _flat(row) if isinstance(row, dict) else UnreadableError("not a whole JSON object; mend the row")
        )


def _has(row: object, column: str) -> bool:
    return isinstance(row, dict) and column in _flat(row)


def _flat(row: dict[str, object], depth: int = 3) -> dict[str, object]:
    """Nested values go by dotted names, such as `user.name`."""
    flat: dict[str, object] = {}
    for name, value in row.items():
        if isinstance(value, dict) and depth:
            flat |= {f"{column_key(name)}.{key}": inner for key, inner in _flat(value, depth - 1).items()}
        else:
            flat[column_key(name)] = value
    return flat


def _parse(text: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return None


def _is_header(row: Sequence[object], text_column: str) -> bool:
    return text_column in map(column_key, row)


def _under_header(rows: Iterable[Sequence[object]], text_column: str) -> Records | None:
    rows = iter(rows)
    header = next((row for row in islice(rows, _HEADER_REACH) if _is_header(row, text_column)), None)
    return None if header is None else _records([column_key(name) for name in header], rows, text_column)


def _records(header: list[str], rows: Iterator[Sequence[object]], text_column: str) -> Records:
    if header.count(text_column) > 1:
        raise UnreadableError(f"two columns are named {text_column!r}; rename one")
    for row in rows:
        cells = [str(cell).strip() for cell in row]
        if not any(cells) or (len(header) > 1 and [column_key(cell) for cell in cells] == header):
            continue
        if any(cells[len(header) :]):
            yield UnreadableError(
                "more cells than the header has; put text that holds the delimiter in quotes"
            )
        elif len(cells) <= header.index(text_column):
            yield UnreadableError("the row ends before its text; put text that holds a line break in quotes")
        else:
            yield dict(zip(header, chain(row, repeat("")), strict=False))


def _check_fits_memory(path: Path, cure: str) -> None:
    if path.stat().st_size > _MAX_WHOLE_BYTES:
        raise UnreadableError(f"larger than {_MAX_WHOLE_BYTES // 2**20} MiB; {cure}")
