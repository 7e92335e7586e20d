import pytest

from stream.ingest.feeds.dash import pace


@pytest.mark.parametrize(
    ("manifest", "sprint_s"),
    [
        ('<MPD timeShiftBufferDepth="PT12.0S"><SegmentTimeline/></MPD>', 6),
        ('<MPD timeShiftBufferDepth="PT2H"><SegmentTimeline/></MPD>', 20),
        ('<MPD timeShiftBufferDepth="long"><SegmentTimeline/></MPD>', None),
        ('<MPD timeShiftBufferDepth="PT30S"><SegmentTemplate duration="2"/></MPD>', None),
    ],
)
def test_only_a_timeline_is_read_ahead_and_at_most_to_its_middle(follow, web, manifest, sprint_s):
    web.pages["/"] = manifest
    options = pace(follow(video=web.url).feed, web.url)
    assert (options["readrate"], options.get("readrate_initial_burst")) == (1, sprint_s)
