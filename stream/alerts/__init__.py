"""Alerts: `flags` and `troubles` raise them, `register` stores them, and `delivery` sends them on."""

from collections.abc import Callable
from functools import partial

from schemas.settings import Settings


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    return {"alert sender": partial(_serve, settings)}


def _serve(settings: Settings) -> None:
    from stream.alerts.process import serve

    serve(settings)
