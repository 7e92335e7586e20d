"""What `up` keeps running, each in a process of its own."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from schemas.settings import Settings
from schemas.values import Kind
from stream import alerts, audit, console, panel
from stream.agents import run_agent
from stream.ingest import feeds


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    """Raises UsageError for a setting with which one of them could not run."""
    named: dict[str, Callable[[], None]] = {
        f"{kind} agent": partial(run_agent, settings, kind, alone=False) for kind in get_args(Kind)
    }
    for area in (console, feeds, alerts, audit, panel):
        named |= area.duties(settings)
    return named
