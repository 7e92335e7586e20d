"""The advert panel: viewings, ratings and recommendations."""

from collections.abc import Callable
from functools import partial

from schemas.settings import Settings


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    return {"panel sweeper": partial(_sweep, settings)}


def _sweep(settings: Settings) -> None:
    from stream.panel.sweeping import keep_sweeping

    keep_sweeping(settings)
