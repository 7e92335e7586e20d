import io
import re
from dataclasses import replace
from uuid import uuid4

import pytest
from PIL import Image

from schemas.messages import Origin, Post
from stream.audit.erasure import erase_items
from stream.audit.holds import hold_items
from stream.store.acceptance import accept
from stream.system import open_system
from tests import holdings, records, samples, web
from workers.analysis.jobs import Embedding, Findings, Rejection
from workers.analysis.searches import Search, searched

pytestmark = pytest.mark.services

MARKUP = """<i id="x">'"&amp;{{ 7 * 7 }}</i>"""
PAGES = ("/", "/?period=day", "/?period=year", "/review", "/search", "/search?q=a", "/detectors", "/accounts")


@pytest.fixture
def client(system):
    with web.client(system) as client:
        client.headers["Accept"] = "text/html"
        yield client


def shown(client, address):
    answer = client.get(address)
    assert answer.status_code == 200, address
    return answer.text


def test_a_page_whose_file_has_expired_is_listed_without_a_picture(system, client):
    issue = {"title": "Weekly", "at": "2026-03-01T00:00Z"}
    kept, expired = holdings.page(system, **issue), holdings.page(system, **issue)
    with system.database.connection() as transaction:
        erase_items(transaction, [expired], by="retention", cause="retention", scope="media")
    for address in ("/search", f"/items/{kept}"):
        page = shown(client, address)
        assert f'href="/items/{expired}"' in page
        assert set(re.findall(r"/items/([^/]+)/picture", page)) == {str(kept)}
    assert "retention has deleted it" in client.get(f"/items/{expired}/picture").text


def test_every_page_opens_on_an_empty_archive(client):
    assert "Nothing has arrived yet" in shown(client, "/")
    for address in PAGES:
        assert "<h1" in shown(client, address)
    assert client.get(f"/items/{uuid4()}").status_code == 404


def test_users_text_stays_text_on_every_page(system, client):
    labels = dict.fromkeys(("feed", "title", "source", "source_id", "author"), MARKUP)
    detail = {"form": MARKUP, "quote": MARKUP}
    item = holdings.post(
        system, f"a {MARKUP}", terms=[MARKUP], sexism=0.95, detail=detail, meta={MARKUP: MARKUP}, **labels
    )
    broken = system.identifier.unreadable("scan", Origin(feed=MARKUP, source=MARKUP), "")
    records.commit(system, (broken, Rejection(MARKUP)))
    client.post(f"/items/{item}/stretch", data={"answer": "yes", "words": "a", "note": MARKUP})
    addresses = (
        "/",
        "/review",
        "/review?task=tobacco_term",
        "/search",
        "/search?rejected=1",
        "/search?q=%3Ci+id",
    )
    for address in (*addresses, f"/items/{item}", f"/items/{broken.id}"):
        html = shown(client, address)
        assert "&lt;i" in html, address
        assert "<i " not in html, address
        assert 'id="x"' not in html, address


def test_the_overview_counts_flags_until_they_are_overturned(system, client):
    items = [holdings.post(system, "a", sexism=score) for score in (0.9, 0.8, 0.1)]

    def sexism_tile():
        return re.search(
            r'(\d+) to review</a>\s*</div>\s*<p><a class="total" href="[^"]*sexism">(\d+)', shown(client, "/")
        ).groups()

    assert sexism_tile() == ("2", "2")
    client.post(f"/items/{items[0]}/verdict", data={"task": "sexism", "answer": "no"})
    assert sexism_tile() == ("1", "1")
    client.post(f"/items/{items[2]}/verdict", data={"task": "sexism", "answer": "yes"})
    assert sexism_tile() == ("1", "2")


def test_a_page_shows_its_magazine_and_blurs_what_is_flagged_as_sexist(system, client, tmp_path):
    file = system.media.put(
        samples.write_pages(tmp_path / "issue.pdf", [samples.picture(seed) for seed in range(3)])
    )
    pages = [
        holdings.page(system, media=file, page=number, scores={"sexism": score})
        for number, score in enumerate((0.1, 0.9, 0.1), 1)
    ]
    holdings.page(system, media=file, page=1, feed="another")
    html = shown(client, f"/items/{pages[0]}")
    thumbnails = re.findall(r'thumbnail (\w*)">\s*<img src="/items/([^/]+)', html)
    assert thumbnails == list(zip(("", "blurred", ""), map(str, pages), strict=True))
    jpeg = client.get(f"/items/{pages[2]}/picture?side=200")
    assert samples.difference(Image.open(io.BytesIO(jpeg.content)), samples.picture(2)) < 5
    assert jpeg.headers["cache-control"] == "no-store"


def test_an_incidents_seconds_can_be_corrected_and_the_correction_undone(system, site, client):
    item = holdings.video(system, {2: 0.9, 3: 0.9, 4: 0.9}, duration_s=10)
    fields = {"answer": "yes", "old_start": 2, "old_end": 5, "start": "0:03", "end": "7"}
    for wrong in ({"end": "0:02"}, {"end": "1:00"}, {"start": "soon"}):
        assert client.post(f"/items/{item}/stretch", data=fields | wrong).status_code == 422
    assert client.post(f"/items/{item}/stretch", data=fields).is_redirect
    assert site.sql("SELECT start_s, end_s FROM audit.incidents") == [(3, 7)]
    assert site.sql("SELECT span_start, span_end, present, flagged FROM audit.reviews ORDER BY 1") == [
        (2, 3, False, True),
        (3, 5, True, True),
        (5, 7, True, False),
    ]
    assert "Corrected" in shown(client, f"/items/{item}")
    decision = {"decision": str(site.value("SELECT DISTINCT decision FROM audit.reviews"))}
    assert web.client(system, "reviewer").post(f"/items/{item}/undo", data=decision).status_code == 403
    client.post(f"/items/{item}/undo", data=decision)
    assert site.sql("SELECT start_s, end_s FROM audit.incidents") == [(2, 5)]


def test_a_terms_span_can_be_corrected_by_its_words(system, site, client):
    text = "🙂 Rolling\r\ntobacco, and more rolling tobacco"
    item = holdings.post(system, text, terms=["tobacco"])
    start = text.index("tobacco")
    fields = {
        "answer": "yes",
        "old_start": start,
        "old_end": start + 7,
        "near": start,
        "words": "rolling tobacco",
    }
    assert client.post(f"/items/{item}/stretch", data=fields | {"words": "snuff"}).status_code == 422
    client.post(f"/items/{item}/stretch", data=fields)
    assert site.sql("SELECT min(span_start), max(span_end), every(present) FROM audit.reviews") == [
        (2, 18, True)
    ]
    assert '<mark class="added">Rolling' in shown(client, f"/items/{item}")


def test_a_held_item_says_so(system, client):
    held, free = holdings.post(system, "one"), holdings.post(system, "another")
    with system.database.connection() as transaction:
        hold_items(transaction, [held], by="ada", reason=None)
    assert "On hold" in shown(client, f"/items/{held}")
    assert "On hold" not in shown(client, f"/items/{free}")


def test_erased_and_pending_items_say_so(system, client):
    erased = [
        holdings.post(system, "private words", terms=["words"]),
        holdings.page(system),
        holdings.video(system),
    ]
    pending = records.segment(system, "waiting", after_s=60)
    with system.database.connection() as transaction:
        accept(transaction, [pending])
        erase_items(transaction, erased, by="ada")
    for item in erased:
        assert "Its content was erased" in shown(client, f"/items/{item}")
        assert client.get(f"/items/{item}/picture").status_code == 422
    assert "private" not in shown(client, "/search") + shown(client, f"/items/{erased[0]}")
    assert "to be scored" in shown(client, f"/items/{pending.id}")


def test_a_wrong_address_gets_a_reason(system, client):
    holdings.page(system, vector=holdings.direction(0))
    for address in (
        "/search?since=yesterday",
        "/search?until=9999-12-31",
        "/search?page=0",
        f"/search?q={'a' * 501}",
        f"/search?picture={'_' * 1366}",
        f"/search?like={uuid4()}",
        "/detectors/draft",
        "/items/7",
        "/reports?first=soon",
    ):
        answer = client.get(address)
        assert (answer.status_code, "That did not work" in answer.text) == (422, True), address
    for address in (
        "/search?q=%00&within=text&feed=%00",
        "/review?task=%00&feed=",
        "/search?feed=&kind=&since=",
    ):
        shown(client, address)


def test_a_search_is_tried_on_the_archive_then_saved_then_started(system, site, client):
    example = holdings.page(system, vector=holdings.direction(0))
    holdings.page(system, vector=0.8 * holdings.direction(0) + 0.6 * holdings.direction(1))
    holdings.page(system, vector=holdings.direction(2))
    assert "would flag 2 of 3 pictures" in shown(client, f"/detectors/draft?like={example}&threshold=0.5")
    fields = {"like": str(example), "threshold": 0.9, "name": "Beer Mats"}
    assert client.post("/detectors", data=fields | {"name": "smoking"}).status_code == 422
    saved = client.post("/detectors", data=fields).headers["location"]
    assert client.post("/detectors", data=fields).status_code == 422
    assert "would flag 1 of 3 pictures" in shown(client, saved)
    assert site.sql("SELECT name, live FROM state.saved_searches") == [("beer-mats", False)]
    client.post(saved, data={"threshold": 0.7, "live": True})
    assert site.sql("SELECT threshold, live FROM state.saved_searches") == [(0.7, True)]
    assert "<h2>Beer mats</h2>" in shown(client, "/")
    with system.database.connection() as transaction:
        erase_items(transaction, [example], by="ada")
    assert client.get(saved).status_code == 404


def test_a_hit_shows_the_picture_of_the_post_that_matched(system, client):
    album = tuple(holdings.stored_picture(system, seed) for seed in range(3))
    post = system.identifier.item(Post(feed="social", text="a", pictures=album))
    embeddings = tuple(Embedding("clip-made-up", holdings.direction(n), picture=n) for n in range(3))
    records.commit(system, (post, Findings((), (), "a", embeddings)))
    example = holdings.page(system, vector=holdings.direction(2))
    for address in ("/search?", "/search?kind=post&", "/detectors/draft?threshold=0.5&"):
        html = shown(client, f"{address}like={example}")
        assert re.search(rf"{post.id}/picture\?[^>]*place=(\d)", html)[1] == "2", address


def test_the_seconds_that_a_saved_search_flagged_are_listed_and_reviewed(system, site, client):
    video = records.segment(system)
    scenes = tuple(Embedding("clip-made-up", holdings.direction(second), second) for second in (0, 2, 5))
    beer = Search("beer", "beer", holdings.direction(2), 0.5)
    records.commit(system, (video, searched(replace(records.seconds(video), embeddings=scenes), [beer])))
    assert re.search("<h2>Beer</h2>.*?0:02 to 0:05", shown(client, f"/items/{video.id}"), re.DOTALL)
    [question] = re.findall(r'"question" value="([^"]+)', shown(client, "/review?task=search:beer"))
    client.post("/review?task=search:beer", data={"question": question, "answer": "no"})
    assert site.sql("SELECT task, span_start, span_end FROM audit.reviews") == [("search:beer", 2, 5)]


@pytest.mark.models
def test_an_uploaded_picture_finds_its_like_and_is_not_kept(system, client):
    from workers.encoders import Encoders
    from workers.picture import Picture

    vectors = Encoders(system.settings.models).clip.embed([Picture(samples.picture(seed)) for seed in (1, 2)])
    other, same = (holdings.page(system, vector=vector) for vector in vectors)
    files_before, upload = set(system.settings.home.glob("media/*/*")), io.BytesIO()
    samples.picture(2).save(upload, "PNG")
    results = client.post("/search?kind=scan", files={"picture": ("a.png", upload.getvalue())}).headers[
        "location"
    ]
    assert re.findall(r'<a href="/items/([^"]+)', shown(client, results)) == [str(same), str(other)]
    assert set(system.settings.home.glob("media/*/*")) == files_before
    assert client.post("/search", files={"picture": ("a.png", b"no picture")}).status_code == 422


def test_the_overview_tells_of_a_feed_that_has_fallen_silent(site):
    (site.folder / "mediawatch.toml").write_text('[feeds.inbox]\nfolder = "inbox"', "utf-8")
    with open_system(site.settings) as system:
        site.sql(
            "INSERT INTO state.feeds (feed, source, heard_at, due_at, error) "
            "VALUES ('inbox', 'folder', now() - interval '3 hours', now(), 'the folder is missing')"
        )
        html = shown(web.client(system), "/")
    assert "Silent for 3 h" in html
    assert "The folder is missing." in html
