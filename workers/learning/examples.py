"""Labelled examples, read from a table or from folders named for their label."""

import csv
import hashlib
import re
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from pathlib import Path

from pydantic import Json, ValidationError

from schemas.errors import UsageError
from schemas.limits import MAX_TEXT_CHARACTERS
from schemas.values import Frozen, explain, storable
from workers.media.litter import is_hidden
from workers.media.tables import NO_DELIMITER

TABLES = ("manifest.csv", "data.csv")

_NEGATIVE = re.compile(
    r"0|0\.0|false|negatives?|editorial|harmless|no?|(not?|non)[-_ ].+|(not|non)(sm|se|ad).*"
)
_POSITIVE = re.compile(
    r"1|1\.0|true|positives?|y|yes|ads?|adverts?|advertisements?|sexis[tm]|smoking|tobacco"
)


class Example(Frozen):
    """A file, a text or both, with what is known to be true of it."""

    path: Path | None = None
    text: str | None = None
    label: bool | None = None
    """None when nobody has said."""
    spans: tuple[tuple[int, int], ...] | None = None
    """Where the text's terms start and end, in characters. None when not marked."""
    seconds: tuple[tuple[float, float], ...] | None = None
    """Where the video's positive stretches start and end. None when only the whole clip is labelled."""
    columns: Mapping[str, str] = {}
    """The example's row as written, with `set` (its folder's name) and `half` (`fit` or `left-out`)."""

    def label_at(self, second: float) -> bool | None:
        """A clip's label covers its seconds only when it is negative."""
        if self.seconds is None:
            return False if self.label is False else None
        return any(start <= second < end for start, end in self.seconds)


class _Marks(Frozen):
    terms: Json[list[tuple[int, int] | tuple[int, int, str]]] | None
    seconds: Json[list[tuple[float, float]]] | None


def read_examples(data: Path, *, negative: bool = False) -> list[Example]:
    """Read a CSV table, a folder that holds one of `TABLES`, or a folder of folders named for their label.

    A label that is neither positive nor negative, such as a class name, is left in `columns` alone.
    A `negative` set is labelled for another task, or not at all, and all of it counts as negative.
    """
    data = data.resolve()
    table = next((path for path in (data, *(data / name for name in TABLES)) if path.is_file()), None)
    if table and table.suffix.lower() not in (".csv", ".tsv", ".txt"):
        raise UsageError(f"{data}: is no CSV table; give one, or a folder that holds the examples")
    try:
        examples = list(_read_table(table) if table else _read_folders(data, negative))
    except OSError as error:
        raise UsageError(
            f"{error.filename}: {error.strerror}; give a labelled folder or a CSV file"
        ) from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{data}: holds a table or text that is not UTF-8; save it as that") from error
    if not examples:
        raise UsageError(f"{data}: holds no examples; add a manifest.csv, or folders named `yes` and `no`")
    if negative:
        return [each.model_copy(update={"label": False, "spans": None, "seconds": None}) for each in examples]
    return examples


def half_of(name: str) -> str:
    """Split a set by a file's name or a text alone, so that the halves stay put as the set grows."""
    return "left-out" if hashlib.sha256(name.encode(errors="replace")).digest()[0] % 2 else "fit"


def _read_table(table: Path) -> Iterator[Example]:
    name = table.parent.name if table.name in TABLES else table.stem
    with table.open(encoding="utf-8-sig", newline="") as lines:
        delimiter = max(NO_DELIMITER + ",;\t", key=lines.readline().count)
        lines.seek(0)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            header = _read_header(next(rows, []))
            for cells in rows:
                if any(cell.strip() for cell in cells):
                    yield _read_row({"set": name, **_named(cells, header)}, table.parent)
        except UnicodeDecodeError:
            raise
        except csv.Error as error:
            raise UsageError(f"{table}, line {rows.line_num}: {error}; check its quotes") from error
        except ValueError as error:
            reason = explain(error) if isinstance(error, ValidationError) else error
            raise UsageError(f"{table}, line {rows.line_num}: {reason}") from error


def _read_header(cells: list[str]) -> list[str]:
    header = [cell.strip().lower() for cell in cells]
    if not {"path", "text"} & set(header):
        raise ValueError("needs a column named `path` or `text`; put the names in the first line")
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise ValueError(f"two columns are named `{twice[0]}`; rename one")
    return header


def _named(cells: list[str], header: list[str]) -> dict[str, str]:
    """A text keeps its spaces, because spans count them."""
    if any(cells[len(header) :]):
        raise ValueError("has more cells than there are columns; put quotes round cells with commas")
    named = zip(header, chain(cells, repeat("")), strict=False)
    return {name: cell if name == "text" else cell.strip() for name, cell in named}


def _read_row(row: dict[str, str], folder: Path) -> Example:
    path = folder / row["path"].replace("\\", "/") if row.get("path") else None
    if path and not path.is_file():
        raise ValueError(f"there is no file {path}; paths start at the table's folder")
    if len(row.get("text", "")) > MAX_TEXT_CHARACTERS:
        raise ValueError(f"the text is longer than {MAX_TEXT_CHARACTERS:,} characters; split it")
    marks = _Marks.model_validate({name: row.get(name) or None for name in _Marks.model_fields})
    marked = marks.seconds if marks.terms is None else marks.terms
    return Example(
        path=path,
        text=storable(row["text"]) if "text" in row else None,
        label=_read_label(row.get("label", "")) if row.get("label") or marked is None else bool(marked),
        spans=None if marks.terms is None else tuple(term[:2] for term in marks.terms),
        seconds=None if marks.seconds is None else tuple(marks.seconds),
        columns={"half": half_of(path.name if path else row.get("text", "")), **row},
    )


def _read_folders(data: Path, negative: bool) -> Iterator[Example]:
    """A file beside labelled folders is taken for a note. With no such folders, each file is an example."""
    entries = sorted(entry for entry in data.iterdir() if not is_hidden(entry.name))
    folders = [] if negative else [entry for entry in entries if entry.is_dir()]
    for folder in folders or [data]:
        label = _read_label(folder.name) if folders else None
        if folders and label is None:
            raise UsageError(f"{folder}: its name is no label; call it `yes` or `no`, or add a manifest.csv")
        for path in sorted(folder.rglob("*")):
            if path.is_file() and not any(map(is_hidden, path.relative_to(folder).parts)):
                text = storable(path.read_text("utf-8-sig")) if path.suffix.lower() == ".txt" else None
                columns = {"set": data.name, "half": half_of(path.name)}
                columns["label"] = "" if label is None else str(int(label))
                yield Example(path=path if text is None else None, text=text, label=label, columns=columns)


def _read_label(word: str) -> bool | None:
    word = word.strip().lower()
    if _POSITIVE.fullmatch(word):
        return True
    return False if _NEGATIVE.fullmatch(word) else None
