"""The audit trail."""

from collections.abc import Callable
from functools import partial

from schemas.settings import Settings


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    return {"retention": partial(_run_retention, settings)}


def _run_retention(settings: Settings) -> None:
    from stream.audit.retention import run_retention

    run_retention(settings)
