"""Continuous sources. Each is one file behind `source.Source`, and `watching` keeps one running."""

from collections.abc import Callable
from functools import partial

from schemas.errors import UsageError
from schemas.feeds import FeedSettings
from schemas.settings import Settings


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    for name, feed in settings.feeds.items():
        if feed.folder:
            _check_folder(name, feed)
    is_needed = any(feed.source for feed in settings.feeds.values())
    return {"feed reader": partial(_serve, settings)} if is_needed else {}


def _check_folder(name: str, feed: FeedSettings) -> None:
    """What the schema cannot check. A missing folder passes, since a share may be mounted later."""
    from stream.ingest.columns import columns_of
    from stream.ingest.feeds.names import NamePattern

    try:
        columns_of(feed)
        NamePattern(feed.pattern or "*", feed.time_zone)
    except UsageError as error:
        raise UsageError(f"wrong setting feeds.{name}.{error}") from None


def _serve(settings: Settings) -> None:
    from stream.ingest.feeds.process import serve

    serve(settings)
