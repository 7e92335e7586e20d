"""Alerts."""

from collections.abc import Callable

from schemas.settings import Settings


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    return {}
