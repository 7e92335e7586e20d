"""All feeds in one process, with a thread each."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

from schemas.feeds import SourceName
from schemas.settings import Settings
from stream.ingest.feeds.claims import Claims
from stream.ingest.feeds.folder import Folder
from stream.ingest.feeds.mastodon import Mastodon
from stream.ingest.feeds.rss import Rss
from stream.ingest.feeds.source import Feed, Source
from stream.ingest.feeds.video import LiveVideo
from stream.ingest.feeds.watching import Shift, Watch
from stream.outages import OUTAGES
from stream.store import outbox
from stream.system import System, open_system
from stream.workbench import Workbench
from workers.analysis.analyst import Analyst

SOURCES: dict[SourceName, Callable[[Feed], Source]] = {
    "folder": Folder,
    "video": LiveVideo,
    "rss": Rss,
    "mastodon": Mastodon,
}


def serve(settings: Settings) -> None:
    """Run until killed, which loses nothing."""
    with open_system(settings, "mediawatch feeds", unattended=True) as system, watching(system):
        threading.Event().wait()


@contextmanager
def watching(system: System) -> Iterator[None]:
    # These log each address that they fetch.
    for library in ("httpx", "httpcore"):
        logging.getLogger(library).setLevel(logging.WARNING)
    with ExitStack() as stack:
        shift = Shift(system, stack.enter_context(closing(Claims(system.database))))
        watches = [Watch(shift, feed, _source(feed)) for feed in _feeds(system, stack)]
        for work in (lambda: _relay(shift), *(watch.run for watch in watches)):
            thread = threading.Thread(target=work, daemon=True)
            thread.start()
            stack.callback(thread.join)
        stack.callback(shift.accepted.set)
        stack.callback(shift.stopped.set)
        yield


def _feeds(system: System, stack: ExitStack) -> Iterator[Feed]:
    """Each kind of source has a decoder of its own, so that measuring a long film holds up no channel."""
    benches: dict[SourceName, Workbench] = {}
    for name, settings in system.settings.feeds.items():
        if source := settings.source:
            if source not in benches:
                analyst = stack.enter_context(closing(Analyst(system.settings.models)))
                benches[source] = Workbench(system.settings, system.identifier, system.media, analyst)
            yield Feed(name, settings, benches[source], system.media)


def _source(feed: Feed) -> Source:
    assert feed.settings.source
    return SOURCES[feed.settings.source](feed)


def _relay(shift: Shift) -> None:
    """Only this thread waits for Kafka. While that is away, the feeds go on and their messages wait."""
    while not shift.stopped.is_set():
        shift.accepted.wait()
        shift.accepted.clear()
        with suppress(*OUTAGES):  # The agents sweep the outbox too.
            outbox.relay(shift.system.database, shift.system.producer)
