import json
import os

import av
import pytest
from playwright.sync_api import expect

from stream.panel import viewers
from tests import web
from tests.browser import chromium, new_page
from tests.panels import add_adverts, frames
from tests.sites import eventually

pytestmark = [pytest.mark.services, pytest.mark.models]


@pytest.fixture
def camera(request, tmp_path):
    """A file that Chromium plays as its camera: JPEG frames of a real face, or else of a drawn one."""
    path = tmp_path / "camera.mjpeg"
    if not os.environ.get("MEDIAWATCH_EVAL_DATA"):
        path.write_bytes(b"".join(frames(6)))
        return path
    clip = request.getfixturevalue("eval_data") / "faces/clips/single_face.mp4"
    with av.open(clip) as video, path.open("wb") as file:
        for frame in video.decode(video=0):
            frame.to_image().save(file, "JPEG")
    return path


def test_viewer_consents_watches_is_switched_rates_and_withdraws(site, system, tmp_path, camera):
    site.environment |= {"MEDIAWATCH_PANEL__SWITCH_BELOW": "5", "MEDIAWATCH_PANEL__MINIMUM_S": "1.5"}
    site.start("agent", "webcam")
    add_adverts(system, tmp_path, "long", seconds=60)
    add_adverts(system, tmp_path, "short", seconds=1)
    with system.database.connection() as transaction:
        _, token = viewers.invite(transaction, "panel")
    flags = ("--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera}")

    with (
        web.serving(system) as url,
        chromium(*flags) as browser,
        new_page(browser, permissions=["camera"]) as page,
    ):
        page.goto(f"{url}/panel/{token}")
        expect(page.get_by_text("An emotion recognition system")).to_be_visible()
        assert page.evaluate("document.getElementById('camera').srcObject") is None
        page.get_by_role("button", name="I agree").click()
        switched = page.get_by_text("We have found another advert")
        expect(switched).to_be_visible()
        page.get_by_role("button", name="2", exact=True).click()
        expect(switched).to_be_hidden()
        page.get_by_role("button", name="Skip").click()
        expect(page.get_by_text("You have seen every advert")).to_be_visible()

        eventually(lambda: not site.value("SELECT count(*) FROM audit.viewings WHERE status = 'watching'"))
        assert site.sql("SELECT advert, rating FROM audit.viewings ORDER BY advert") == [
            ("long", 2),
            ("short", None),
        ]
        assert site.value("SELECT max((detail -> 'keypoint_score')::int) FROM audit.detections") > 5
        assert json.loads(site.topic("recommendations")[0])["suggestions"][0]["advert"] == "short"

        page.once("dialog", lambda dialog: dialog.accept())
        page.get_by_role("button", name="Withdraw").click()
        expect(page.get_by_text("You have withdrawn")).to_be_visible()
    assert (
        site.value("SELECT (SELECT count(*) FROM state.viewings) + (SELECT count(*) FROM record.detections)")
        == 0
    )
