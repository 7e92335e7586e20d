"""What a report holds, whatever form it is written in."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

Row = Mapping[str, Any]
"""Text, numbers, days, local times and None, by column."""


@dataclass(frozen=True)
class Table:
    title: str
    note: str
    """What its columns mean."""
    columns: tuple[str, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Report:
    days: list[date]
    tables: Mapping[str, Table]
    """As named and ordered in tables.toml."""

    @property
    def name(self) -> str:
        return f"mediawatch-report-{self.days[0]}-to-{self.days[-1]}"
