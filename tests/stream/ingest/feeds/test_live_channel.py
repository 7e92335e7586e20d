import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.publishers import Channel, drawn_segment
from tests.receivers import SECRET, receiving
from tests.sites import eventually

pytestmark = [pytest.mark.services, pytest.mark.models]

# A letter a second and a word a segment. S is smoking, and the server is down for the words in brackets.
PROGRAMME = ".. .S SS S. .. [..] [SS] [..] .. SS SS .. .."
OUTAGE = "the server answered 503 Service Unavailable"


def test_a_live_channel_gives_its_incidents_one_signed_webhook_each_and_its_outage_as_a_gap(site, web):
    words = PROGRAMME.split()
    contents = {
        word: drawn_segment(site.folder / "segment.ts", [letter == "S" for letter in word.strip("[]")])
        for word in set(words)
    }
    channel, start = Channel(web, window=5), datetime.now(UTC).replace(microsecond=0)

    def seconds(query):
        return [(*((at - start).total_seconds() for at in row[:2]), *row[2:]) for row in site.sql(query)]

    with receiving() as inbox:
        (site.folder / "mediawatch.toml").write_text(
            f"""
            feeds.tv.video = "{channel.url}"
            alerts.receivers.desk = {{ webhook = "{inbox.url}", secret = "{SECRET}" }}
            """
        )
        site.start("up")
        for number, word in enumerate(words):
            if word.startswith("["):
                channel.go_on_from(number + 1)
                eventually(lambda: site.sql("SELECT 1 FROM audit.feeds WHERE error = %s", OUTAGE))
            else:
                channel.publish(contents[word], 2, start + timedelta(seconds=2 * number))
                asked = f"/live/{number}.ts"
                eventually(lambda asked=asked: any(request.path == asked for request in web.requests))
        eventually(lambda: site.value("SELECT count(*) FROM audit.items WHERE status = 'scored'") == 10)
        incidents = "SELECT started_at, ended_at, smoking_s, incident FROM audit.incidents ORDER BY 1"
        assert [row[:3] for row in seconds(incidents)] == [(3, 7, 4), (18, 22, 4)]

        def told():
            return sorted(alert["incident"] for alert in inbox.alerts if alert["type"] == "smoking")

        eventually(lambda: len(told()) >= 2)
        time.sleep(1)  # For any that should not come.
        assert told() == [row[3] for row in seconds(incidents)]
    coverage = "SELECT started_at, ended_at, reason FROM audit.coverage ORDER BY 1 LIMIT 3"
    assert seconds(coverage) == [(0, 10, None), (10, 16, OUTAGE), (16, 26, None)]
