"""What must hold once the faults are over."""

import json
from collections import Counter
from itertools import zip_longest

from tests.chaos.traffic import Row
from tests.chaos.wire import PATIENCE_SECONDS
from tests.sites import eventually

UNSETTLED = """
    SELECT EXISTS (TABLE state.pending) OR EXISTS (TABLE state.outbox) OR EXISTS (TABLE state.unalerted)
        OR EXISTS (SELECT FROM state.deliveries WHERE due_at IS NOT NULL)
"""
ROWS = """
    SELECT item::text, feed, CASE WHEN feed <> 'unknown' THEN coalesce(source_id, source) END,
        status, coalesce(found, 0)
    FROM audit.items
    LEFT JOIN (SELECT item, count(*) AS found FROM audit.detections GROUP BY item) AS counted USING (item)
    WHERE feed <> 'calm'
"""
RECOMMENDATION_STATE = """
    SELECT advert, status, rating, expected, rated, rating_sum, expression_sum, compared, change_sum, series,
        ARRAY(
            SELECT (offset_s, advert, round(expected::numeric, 9), reason)::text
            FROM audit.recommendations WHERE viewing = viewings.viewing ORDER BY rank
        )
    FROM state.viewings ORDER BY started_at
"""


def settle(rig, expected):
    """Wait until every item has come in and nothing is under way."""

    def has_settled():
        assert rig.up.poll() is None, "`up` has ended"
        [(received,)] = rig.sql("SELECT sum(received) FROM state.tallies")
        return (
            received >= len(expected)
            and rig.sql(UNSETTLED) == [(False,)]
            and not any(each.lag for each in rig.progress())
        )

    eventually(has_settled, PATIENCE_SECONDS)


def check(rig, expected, undisturbed):
    alerts = {(each["item"], each["id"]) for each in rig.inbox.bodies if "item" in each}
    per_item = Counter(item for item, _ in alerts)
    rows = rig.sql(ROWS)
    found = Counter(Row(*row, alerts=per_item[item]) for item, *row in rows)
    wanted = Counter(row for row in expected if row.feed != "calm")
    assert found == wanted, f"missing: {[*(wanted - found)][:5]}; not wanted: {[*(found - wanted)][:5]}"

    counted = {feed["feed"]: feed for feed in rig.site.lines("status")[0]["feeds"]}
    for (feed, status), total in Counter((row.feed, row.status) for row in expected).items():
        assert counted[feed][status] == total, f"`status` miscounts {feed}"

    def on_topic(name):
        return list(map(json.loads, rig.site.topic(name)))

    assert {(each["item"], each["id"]) for each in on_topic("alerts") if "item" in each} == alerts
    assert {each["item"] for each in on_topic("rejected")} == {row[0] for row in rows if row[3] == "rejected"}

    viewings = zip_longest(rig.sql(RECOMMENDATION_STATE), undisturbed)
    unlike = [(number, ours, calm) for number, (ours, calm) in enumerate(viewings) if ours != calm]
    assert not unlike, f"{len(unlike)} viewings differ from the undisturbed ones, first {unlike[0]}"
    switches = Counter(json.loads(value)["viewing"] for value in set(rig.site.topic("recommendations")))
    assert all(
        switches[viewing] == 1 for (viewing,) in rig.sql("SELECT viewing::text FROM state.recommendations")
    )

    rig.site.call("verify")
