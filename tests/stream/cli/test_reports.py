import csv
from datetime import date

import pytest
from python_calamine import CalamineWorkbook

from tests import sample_record
from tests.browser import chromium, new_page
from tests.records import commit
from tests.sample_record import page, smoking

pytestmark = pytest.mark.services

FEED = "</svg><script>document.title = 'ran'</script>"
TITLES = ["=1+1", "{=1+1}", "<r><b>Nők</b></r>", "https://example.org", '007, "Bond"\n& <img src=x>']
ALL_FORMS = "-o", "r.html", "-o", "r.csv", "-o", "out/r.XLSX"


def csv_rows(site, table):
    with (site.folder / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        return [row for row in csv.DictReader(file) if row["table"] == table]


def sheet_rows(site, table):
    book = CalamineWorkbook.from_path(site.folder / "out/r.XLSX")
    _title, _note, columns, *rows = book.get_sheet_by_name(table, load_merged_cells=False).to_python()
    return [dict(zip(columns, row, strict=True)) for row in rows]


def test_all_forms_give_the_same_figures_and_keep_names_as_text(site, system):
    sample_record.fill(system)
    smoking(system, "clip", [1, 2], feed=FEED, title=TITLES[-1])
    commit(system, *(page(system, title, 1, "cars", 0.9, feed=FEED) for title in TITLES))
    site.call("report", "2026-Q1", "--time-zone", "Europe/Rome", *ALL_FORMS)

    assert {row["feed"]: row["smoking_seconds"] for row in csv_rows(site, "smoking")} == {
        FEED: "2.0",
        "tv": "9.0",
    }
    assert {row["feed"]: row["smoking_seconds"] for row in sheet_rows(site, "smoking")} == {FEED: 2, "tv": 9}
    assert sheet_rows(site, "smoking_by_day")[0]["day"] == date(2026, 3, 1)
    assert sheet_rows(site, "incidents")[-1]["started_at"] == "2026-03-01 20:59:58+01:00"
    assert {row["magazine"] for row in csv_rows(site, "adverts")} >= {"'=1+1", *TITLES[1:]}
    assert {row["magazine"] for row in sheet_rows(site, "adverts")} >= set(TITLES)

    with chromium() as browser, new_page(browser) as tab:
        fetched = []
        tab.on("request", lambda request: fetched.append(request.url))
        tab.goto((site.folder / "r.html").as_uri())
        assert fetched == [tab.url]
        assert tab.title() == "Media monitoring report, 1 January 2026 to 31 March 2026"
        assert tab.locator("script, img, a").count() == 0
        assert set(tab.locator("td").all_text_contents()) >= {FEED, *TITLES}
        channel = tab.locator("table").first.locator("tr").last.locator("td").all_text_contents()
        assert channel == ["tv", "0:03:00", "0:00:30", "2,158:56:30", "2", "1", "9", "3", "4", "75.00"]
        assert tab.locator("svg[role=img] rect.smoking:not([height='0.0'])").count() == 2

    printed = site.call("report", "--from", "2026-03", "--feed", "press").stdout
    assert "2026-03-01 to 2026-03-10, in UTC" in printed
    assert ["press", "Motor", "4", "1", "1", "25.00"] in [line.split() for line in printed.splitlines()]


def test_an_empty_record_gives_a_report_that_says_so(site):
    site.call("report", "2026", *ALL_FORMS)
    assert "No page from this period was analysed." in (site.folder / "r.html").read_text("utf-8")
    assert csv_rows(site, "about")[0]["last_day"] == "2026-12-31"
    assert sheet_rows(site, "about")[0]["time_zone"] == "UTC"


def test_a_wrong_call_says_what_to_do_and_writes_nothing(own_site):
    assert "print the HTML page" in own_site.call("report", "-o", "r.html", "-o", "r.pdf", status=2).stderr
    assert "either PERIOD" in own_site.call("report", "2026", "--to", "2027", status=2).stderr
    assert not list(own_site.folder.iterdir())
