"""What sexism is learnt from: EDOS, and model-written slogans with harmless twins."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

from schemas.errors import UsageError
from workers.text.passage import Form
from workers.text.training.samples import Sample

_WRITTEN = Path(__file__).parents[2] / "sexism" / "data"
_EDOS_FORMS: dict[str, Form] = {
    "1.1": "abuse",
    "1.2": "abuse",
    "2.1": "stereotype",
    "2.2": "abuse",
    "2.3": "objectification",
    "3.1": "abuse",
    "3.2": "stereotype",
    "3.3": "stereotype",
    "3.4": "dominance",
    "4.1": "dominance",
    "4.2": "dominance",
}


def twins(language: str = "*") -> list[tuple[Sample, Sample]]:
    return [
        (Sample(row["sexist"], 1, form=cast(Form, row["form"])), Sample(row["harmless"], 0))
        for path in sorted(_WRITTEN.glob(f"{language}.twins.tsv"))
        for row in _tab_rows(path)
    ]


def quotations() -> list[tuple[Sample, Sample, Sample]]:
    """Each sexist text, then that text endorsed, and then condemned, in each way that its language has."""
    return [
        (
            sexist,
            replace(sexist, text=row["endorsing"].format(sexist.text)),
            Sample(row["condemning"].format(sexist.text), 0),
        )
        for row in _tab_rows(_WRITTEN / "quoting.tsv")
        for sexist, _ in twins(row["language"])
    ]


def harmless() -> list[Sample]:
    lines = [
        line
        for path in sorted(_WRITTEN.glob("*.harmless.txt"))
        for line in path.read_text("utf-8").splitlines()
    ]
    return [Sample(line, 0) for line in lines if line.strip()]


def lexicon() -> dict[str, dict[str, str]]:
    """For each language, its words for some English ones."""
    rows = list(_tab_rows(_WRITTEN / "lexicon.tsv"))
    return {name: {row["en"]: row[name] for row in rows} for name in rows[0] if name != "en"}


def edos(data: Path, split: str) -> list[Sample]:
    categories = ["non", *_EDOS_FORMS]
    return [
        Sample(
            row["text"], int(row["label"]), form=_EDOS_FORMS.get(vector), category=categories.index(vector)
        )
        for row in _rows(data, "edos")
        if row["split"] == split and (vector := row["label_vector"][:3])
    ]


def _rows(data: Path, name: str) -> Iterator[dict[str, str]]:
    path = data / name / "data.csv"
    if not path.is_file():
        raise UsageError(f"{path}: not found; docs/models/text.md lists the sets that training needs")
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file)


def _tab_rows(path: Path) -> Iterator[dict[str, str]]:
    return csv.DictReader(path.read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
