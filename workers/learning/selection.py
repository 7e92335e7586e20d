"""Choosing and grouping examples by their columns."""

import re
from collections.abc import Sequence
from pathlib import Path

from schemas.errors import UsageError
from workers.learning.examples import Example, read_examples

_CONDITION = re.compile(r"(?:(?P<set>[^:=]+):)?(?P<column>[^:=!]+)(?P<negated>!?)=(?P<values>.*)")


def select_examples(
    data: Sequence[Path], *, negatives: Sequence[Path] = (), where: Sequence[str] = ()
) -> list[Example]:
    """Read sets and keep the examples that meet every condition."""
    examples = [example for path in data for example in read_examples(path)]
    examples += [example for path in negatives for example in read_examples(path, negative=True)]
    for condition in where:
        examples = _meeting(condition, examples)
    for example in examples:
        if example.label is None and (word := example.columns.get("label")):
            raise UsageError(f"{example.columns['set']}: `{word[:50]}` is no label; write 1 or 0, or nothing")
    return examples


def require_column(column: str, examples: Sequence[Example]) -> None:
    known = {name for example in examples for name in example.columns}
    if column not in known:
        raise UsageError(f"no set has a column `{column}`; there are: {', '.join(sorted(known))}")


def _meeting(condition: str, examples: Sequence[Example]) -> list[Example]:
    """A condition leaves alone the sets that it does not name, or that lack its column."""
    parts = _CONDITION.fullmatch(condition)
    if not parts:
        raise UsageError(f"`{condition}` is no condition; write [SET:]COLUMN=VALUE[,VALUE], or with !=")
    column, values = parts["column"].lower(), parts["values"].lower().split(",")
    sets = {example.columns["set"] for example in examples}
    if parts["set"] not in {None, *sets}:
        raise UsageError(f"no set is called `{parts['set']}`; there are: {', '.join(sorted(sets))}")

    def concerns(example: Example) -> bool:
        return parts["set"] in (None, example.columns["set"]) and column in example.columns

    require_column(
        column, [example for example in examples if parts["set"] in (None, example.columns["set"])]
    )

    def value(example: Example) -> str:
        return example.columns[column].lower()

    # A misspelt value after != would let test rows into training unnoticed.
    if unknown := set(values) - {value(example) for example in examples if concerns(example)}:
        raise UsageError(f"no example has {column}={min(unknown)}; check its spelling")
    kept = [e for e in examples if not concerns(e) or (value(e) in values) != bool(parts["negated"])]
    if not kept:
        raise UsageError(f"`{condition}` leaves no examples")
    return kept
