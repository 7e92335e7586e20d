import zipfile
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from stream.console import accounts
from tests import holdings, samples, web
from tests.browser import chromium, new_page

pytestmark = pytest.mark.services

PASSWORD = "correct horse battery"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def site(site):
    site.environment["MEDIAWATCH_CONSOLE__SAMPLE_SHARE"] = "0"
    return site


@pytest.fixture
def stranger(browser, system):
    with web.serving(system) as url, new_page(browser, base_url=url, timezone_id="Europe/Rome") as page:
        yield page


@pytest.fixture
def first_link(system):
    with system.database.connection() as transaction:
        return accounts.first_link(transaction)


@pytest.fixture
def page(stranger, first_link):
    """Logged in."""
    stranger.request.post(
        first_link, form={"name": "ada", "password": PASSWORD, "again": PASSWORD}, max_redirects=0
    )
    return stranger


@contextmanager
def arriving(page):
    """Wait until the next page has run its scripts."""
    with page.expect_event("load"):
        yield


def press(page, key):
    with arriving(page):
        page.keyboard.press(key)


def test_the_first_link_makes_an_account_whose_login_leads_to_the_page_asked_for(stranger, first_link):
    page = stranger
    page.goto(first_link)
    page.get_by_label("Name").fill("ada")
    page.get_by_label("New password").fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)
    press(page, "Enter")
    with arriving(page):
        page.get_by_role("button", name="Log out").click()
    page.goto("/detectors")
    page.get_by_label("Name").fill("ada")
    page.get_by_label("Password").fill("not the password")
    press(page, "Enter")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Detectors")


def test_reviewing_takes_one_key(page, system, site):
    markup = "<img src=x onerror=alert(1)> first"
    holdings.post(system, markup, sexism=0.9, pictures=(holdings.stored_picture(system),))
    holdings.post(system, "second", sexism=0.8)
    page.goto("/review?task=sexism")
    text, picture = page.locator("blockquote"), page.locator("#stage img")
    expect(text).to_have_text(markup)
    expect(picture).not_to_have_css("filter", "none")
    page.keyboard.press("v")
    expect(picture).to_have_css("filter", "none")
    page.keyboard.press("m")
    page.keyboard.type("yes, sneering")
    page.keyboard.press("Enter")
    press(page, "y")
    expect(text).to_have_text("second")
    for key in "nus":
        press(page, key)
    expect(page.get_by_text("Nothing waits for you here")).to_be_visible()
    assert site.sql("SELECT reviewer, verdict, note FROM audit.reviews ORDER BY review") == [
        ("ada", "confirmed", "yes, sneering"),
        ("ada", "overturned", None),
        ("ada", "undo", None),
    ]


def test_search_leads_to_an_item_whose_evidence_is_exported(page, system, site):
    item = holdings.post(system, "🙂 Fine rolling tobacco here", terms=["tobacco"], title="Forum")
    holdings.post(system, "Something else")
    page.goto("/detectors")
    press(page, "/")
    page.get_by_role("searchbox").fill("ROLLING")
    press(page, "Enter")
    expect(page.locator(".results mark")).to_have_text(["rolling"])
    with arriving(page):
        page.get_by_role("link", name="Forum").click()
    page.get_by_text("Change", exact=True).click()
    page.evaluate("""() => {
        const [before, mark] = [...document.querySelector("#text").childNodes];
        getSelection().setBaseAndExtent(before, before.data.indexOf("rolling"), mark.firstChild, 7);
    }""")
    expect(page.get_by_label("The term").first).to_have_value("rolling tobacco")
    with arriving(page):
        page.get_by_role("button", name="Save").click()
    assert site.sql("SELECT min(span_start), max(span_end) FROM audit.reviews") == [(7, 22)]
    with page.expect_download() as download:
        page.get_by_role("link", name="Export evidence").click()
    assert str(item) in download.value.suggested_filename
    with zipfile.ZipFile(download.value.path()) as bundle:
        assert any(b"rolling tobacco" in bundle.read(name) for name in bundle.namelist())


def test_a_video_that_browsers_cannot_decode_seeks_on_click_and_plays_across_segments(page, system, tmp_path):
    paths = [
        samples.write_video(
            tmp_path / f"{n}.ts", [samples.picture(4 * n + k) for k in range(4)], codec="mpeg2video"
        )
        for n in range(2)
    ]
    holdings.video(system, {3: 0.7}, path=paths[0], duration_s=4)
    second = holdings.video(system, {0: 0.9, 1: 0.8}, path=paths[1], duration_s=4, after_s=4)
    page.goto("/review")
    timeline = page.get_by_role("slider")
    expect(timeline).to_have_attribute("aria-valuetext", "0:04, score 0.90")
    timeline.click(position={"x": timeline.bounding_box()["width"] * 5.5 / 8, "y": 10})
    expect(timeline).to_have_attribute("aria-valuetext", "0:05, score 0.80")
    expect(page.locator("#stage img")).to_have_attribute("src", f"/items/{second}/picture?place=1&side=1280")
    timeline.press("ArrowLeft")
    timeline.press("ArrowLeft")
    expect(timeline).to_have_attribute("aria-valuetext", "0:03, score 0.70")
    page.keyboard.press("p")
    expect(timeline).to_have_attribute("aria-valuenow", "8")
    assert page.locator("video").evaluate("video => video.videoWidth") > 0


def test_a_dropped_file_is_accepted_with_its_title_and_date_and_a_report_downloads(page, site):
    page.goto("/")
    dropped = page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["A post."], "post & more.txt"));
        return transfer;
    }""")
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    page.keyboard.type("Il Giornale")
    page.get_by_label("Published or aired on").fill("2026-03-01")
    # The figures above refresh themselves, which can move a button from under a click.
    page.get_by_role("button", name="Send", exact=True).press("Enter")
    expect(page.locator(".receipts")).to_contain_text("1 accepted")
    assert site.sql("SELECT source, title, (aired_at AT TIME ZONE 'Europe/Rome')::text FROM audit.items") == [
        ("post & more.txt", "Il Giornale", "2026-03-01 00:00:00")
    ]
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").press("Enter")
    assert "<html" in download.value.path().read_text(encoding="utf-8")
