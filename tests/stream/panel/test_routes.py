import json

import pytest

from tests import web
from tests.panels import add_adverts, frame_events, take_seat

pytestmark = pytest.mark.services

[FRAME] = frame_events([b"a face"])


def test_link_reaches_only_its_own_viewings_and_only_under_consent(site, system, tmp_path):
    add_adverts(system, tmp_path, "<b>soap</b>", "tea")
    client, other = web.client(system, None), take_seat(system)
    link = "/panel/" + site.lines("panel", "invite")[0]["link"].rpartition("/")[2]

    assert client.post(f"{link}/viewings").status_code == 403
    assert client.post(f"{link}/consent").status_code == 204
    assert "emotion recognition" in site.value(
        "SELECT consent FROM audit.viewers WHERE viewer <> %s", other.viewer
    )
    assert client.post(f"{link}/viewings/{other.viewing}", json=FRAME).status_code == 404
    assert client.get(f"{link}/viewings/{other.viewing}/advert").status_code == 404

    own = client.post(f"{link}/viewings").json()
    assert client.post(f"{link}/viewings").json() == own  # A page that is opened twice uses up no advert.
    address = f"{link}/viewings/{own['viewing']}"
    assert own["advert"] == "tea"
    assert client.get(f"{address}/advert").content == (tmp_path / "advert.webm").read_bytes()
    assert client.post(address, json=FRAME).status_code == 202
    for wrong, fault in (
        (FRAME | {"viewing": str(other.viewing)}, "give only"),
        (FRAME | {"offset_s": 30}, "lasts only 20 seconds"),
        (FRAME | {"rating": 3}, "exactly one"),
        ({"rating": 6}, "rating"),
    ):
        assert fault in client.post(address, json=wrong).json()["detail"]
    assert site.sql("SELECT status, title FROM audit.items") == [("pending", "tea")]

    assert client.post(f"{link}/withdrawal").status_code == 204
    for path in (address, f"{link}/consent", f"{link}/viewings"):
        assert client.post(path, json=FRAME).status_code == 404
    assert [json.loads(value)["viewing"] for value in site.topic("webcam")] == [own["viewing"]]
    assert site.sql("SELECT status FROM audit.items") == [("rejected",)]
