"""How fast ffmpeg may read live DASH. It skips a segment that is not there yet, or no longer listed."""

import re
from contextlib import closing, suppress
from datetime import timedelta

from pydantic import TypeAdapter, ValidationError

from stream.ingest.feeds.source import Feed
from stream.ingest.feeds.web import Web

MAX_MANIFEST_BYTES = 16 * 2**20
LONGEST_SPRINT_S = 20


def pace(feed: Feed, address: str) -> dict[str, float]:
    """Options for ffmpeg, which starts a short timeline at the end that falls away, and must get clear."""
    with closing(Web(feed.settings.private_networks, address)) as web:
        manifest = web.get(address, MAX_MANIFEST_BYTES).body
    if b"SegmentTimeline" in manifest and (depth := re.search(rb'timeShiftBufferDepth="(.*?)"', manifest)):
        with suppress(ValidationError):
            window_s = TypeAdapter(timedelta).validate_python(depth[1]).total_seconds()
            return {"readrate": 1, "readrate_initial_burst": min(window_s / 2, LONGEST_SPRINT_S)}
    return {"readrate": 1}
