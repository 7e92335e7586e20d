"""Drawn faces through the real route, broker, agent and models."""

import base64
import json
import subprocess
from contextlib import closing
from dataclasses import replace
from uuid import uuid4

import pytest
from psycopg import sql

from schemas.messages import Inline
from schemas.models import ModelSettings
from stream.panel import duties, viewings
from stream.panel.frames import enforce_retention, frame_lifetime_s
from stream.supervisor import Supervisor
from stream.system import open_system
from tests import web
from tests.panels import add_adverts, frame_events, frames, jpeg, take_seat
from tests.sites import Site, eventually
from workers.recommender.drawing import Pose
from workers.recommender.pairs import PairReader
from workers.recommender.reactions import ReactionReader

pytestmark = pytest.mark.services


def traces(picture):
    """A stretch from inside it, as it would look raw, in hexadecimal and in either base64."""
    stretch = picture[1500:1548]
    return [stretch, stretch.hex().encode(), base64.b64encode(stretch), base64.urlsafe_b64encode(stretch)]


def holds_any(content, pictures):
    return any(trace in content for picture in pictures for trace in traces(picture))


def whole_database(site):
    tables = site.sql("SELECT schemaname, tablename FROM pg_tables WHERE schemaname IN ('record', 'state')")
    rows = (
        site.sql(sql.SQL("SELECT t::text FROM {} AS t").format(sql.Identifier(*table))) for table in tables
    )
    return repr(list(rows)).encode()


@pytest.mark.models
def test_viewing_is_exact_after_a_kill_and_its_frames_are_nowhere(site, system, tmp_path):
    site.environment["MEDIAWATCH_PANEL__SWITCH_BELOW"] = "4.5"
    add_adverts(system, tmp_path, "soap", "tea")
    client, seat, pictures = web.client(system, None), take_seat(system), frames(16, smile=-1)
    crowd, damaged = jpeg(Pose(x=-70), Pose(x=70)), pictures[0][:2000]
    events = frame_events([*pictures, crowd, damaged])
    reader = PairReader(ReactionReader(ModelSettings()))
    inline = [Inline(data=picture) for picture in pictures]
    expected = list(map(reader.react, inline, [None, *inline]))

    with (tmp_path / "agent.log").open("w") as log:
        agent = site.start("agent", "webcam", stdout=log, stderr=subprocess.STDOUT)
        for event in events[:10]:
            client.post(seat.address, json=event)
        eventually(lambda: site.value("SELECT count(*) FROM audit.detections"))
        agent.kill()
        for event in [*events, {"rating": 1}]:
            client.post(seat.address, json=event)
        viewings.send(system, replace(seat, viewing=uuid4()).message(frame=inline[0]))
        system.producer.send([("webcam", "broken", json.dumps(events[1]))])
        site.start("agent", "webcam", stdout=log, stderr=subprocess.STDOUT)
        eventually(
            lambda: len(site.topic("rejected")) >= 3 and site.value("SELECT rating FROM audit.viewings")
        )

    assert site.sql("SELECT status, count(*) FROM audit.items GROUP BY 1 ORDER BY 1") == [
        ("rejected", 3),
        ("scored", 18),
    ]
    assert site.sql("SELECT rated, rating_sum, series FROM state.viewings") == [
        (
            16,
            pytest.approx(sum(3 + each.lift for each in expected)),
            bytes(each.keypoint_score for each in expected),
        )
    ]
    assert site.sql("SELECT start_s, reason FROM audit.gaps") == [(8, "several faces")]
    assert site.sql("SELECT offset_s, advert FROM audit.recommendations") == [(2.5, "tea")]
    assert len(set(site.topic("recommendations"))) == 1

    pictures.append(crowd)
    assert holds_any(b"".join(site.topic("webcam")), pictures)
    assert not holds_any(whole_database(site), pictures)
    assert not holds_any(b"".join(site.topic("rejected") + site.topic("recommendations")), pictures)
    # The home, with its media store, and the agent's log.
    assert not any(holds_any(path.read_bytes(), pictures) for path in tmp_path.rglob("*") if path.is_file())


def test_frames_leave_the_embedded_brokers_disk_when_up_stops_and_in_the_stated_time_when_idle(
    site, tmp_path
):
    database_url, [picture] = site.settings.database_url.get_secret_value(), frames(1)
    with open_system(Site(tmp_path, database_url=database_url, partitions=1).settings) as system:
        add_adverts(system, tmp_path, "soap")
        message = take_seat(system).message(frame=Inline(data=picture))

        def is_on_disk():
            return subprocess.run(["grep", "-rqFe", traces(picture)[3], system.settings.home]).returncode != 1

        site.sql("UPDATE state.viewings SET changed_at = now() - interval '1 hour'")
        with closing(Supervisor()) as up:
            up.add(*duties(system.settings).popitem())
            eventually(lambda: site.value("SELECT status = 'abandoned' FROM audit.viewings"))
            viewings.send(system, message)
            assert is_on_disk()
        assert not is_on_disk()

        settings = Site(tmp_path, database_url=database_url, panel__frame_retention_s=3).settings
        viewings.send(system, message)
        assert is_on_disk()
        enforce_retention(replace(system, settings=settings))
        eventually(lambda: not is_on_disk(), seconds=frame_lifetime_s(settings))
