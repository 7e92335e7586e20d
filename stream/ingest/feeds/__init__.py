"""Continuous sources. Each is one file behind `source.Source`, and `watching` keeps one running."""

from collections.abc import Callable
from functools import partial

from schemas.settings import Settings


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    is_needed = any(feed.source for feed in settings.feeds.values())
    return {"feed reader": partial(_serve, settings)} if is_needed else {}


def _serve(settings: Settings) -> None:
    from stream.ingest.feeds.process import serve

    serve(settings)
