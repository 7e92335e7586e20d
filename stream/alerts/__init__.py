"""Alerts: `flags` and `troubles` raise them, `register` stores them, and `delivery` sends them on."""

from collections.abc import Callable
from functools import partial

from schemas.settings import Settings


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    from stream.alerts.receivers import courier_for

    for name, receiver in settings.alerts.receivers.items():
        courier_for(name, receiver)  # A wrong one stops `up` before anything has started.
    return {"alert sender": partial(_serve, settings)}


def _serve(settings: Settings) -> None:
    from stream.alerts.process import serve

    serve(settings)
