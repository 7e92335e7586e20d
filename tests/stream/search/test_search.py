from dataclasses import replace
from datetime import UTC, date, datetime
from unicodedata import normalize
from uuid import uuid4

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from schemas.errors import UsageError
from stream.cli import app
from stream.cli.search import _print_table
from stream.search import index, pictures, texts
from stream.search.hits import Filters, Hit
from tests import holdings, records
from workers.analysis.jobs import Embedding

pytestmark = pytest.mark.services


def containing(archive, words, **filters):
    with archive.database.connection() as connection:
        return [
            hit.item for hit in texts.containing(connection, texts.tidy_words(words), Filters(**filters), 10)
        ]


def nearest(archive, vector, count=3, **filters):
    with archive.database.connection() as transaction:
        return [
            (hit.item, hit.second) for hit in pictures.nearest(transaction, vector, Filters(**filters), count)
        ]


def film(archive, vectors, **fields):
    item = records.segment(archive, **fields)
    embeddings = tuple(Embedding("clip-made-up", vector, second) for second, vector in enumerate(vectors))
    records.commit(archive, (item, replace(records.seconds(item), embeddings=embeddings)))
    return item.id


def test_text_is_found_as_people_type_it(archive, monkeypatch):
    offer = holdings.page(archive, text="Get 50% off\nrolling   TOBACCO today")
    hungarian = holdings.post(archive, "A DOHÁNYZÁS árt; 50 off, tobacco rolling")
    chinese = holdings.post(archive, "他在吸烟 a_b (c)")
    italian = holdings.post(archive, "L’alcol, l alcol")
    holdings.post(archive, "l alcol")
    brand = holdings.post(archive, "(BP) sells L&M 🚬")
    subpoena = holdings.post(archive, "A subpoena for Hill&Moss, 150%")
    apart = holdings.post(archive, normalize("NFD", "Né au café, thuốc lá, 담배를"))
    cases = {
        "café": [apart],
        'né "thuốc lá"': [apart],
        "담배를": [apart],
        "bp": [brand],
        "l&m": [brand],
        "🚬": [brand],
        "poen mos": [subpoena],
        "l'alcol": [italian],
        '"l’alcol, l"': [italian],
        "tobacco rolling": [hungarian, offer],
        '"rolling tobacco"': [offer],
        "“off rolling” today": [offer],
        "50%": [offer],
        "doha\u0301nyza\u0301s": [hungarian],
        "吸烟": [chinese],
        '"a_b (c)"': [chinese],
        "o_f": [],
        "\\": [],
        '"': [],
    }
    monkeypatch.setattr(texts, "REACH", 1)
    for share in (texts.RARE_SHARE, 2):  # Further among the latest, then always through the index.
        monkeypatch.setattr(texts, "RARE_SHARE", share)
        assert {words: containing(archive, words) for words in cases} == cases


def test_filters_narrow_both_kinds_of_search(archive):
    vector, late = holdings.direction(0), datetime(2026, 3, 31, 23, 59, tzinfo=UTC)
    advert = holdings.page(archive, text="beer", vector=vector, at=late, scores={"advert": 0.9})
    undated = holdings.post(archive, "beer", vector=vector)
    for filters, found in (
        ({"feed": "social"}, [undated]),
        ({"kind": "scan"}, [advert]),
        ({"flagged": "advert"}, [advert]),
        ({"until": date(2026, 3, 31)}, [advert]),
        ({"since": date(2026, 4, 1)}, []),
    ):
        assert containing(archive, "beer", **filters) == found
        assert [item for item, _ in nearest(archive, vector, **filters)] == found


def test_a_minute_of_video_is_one_hit_and_only_its_latest_attempt_counts(archive):
    sought, other = holdings.direction(0), holdings.direction(1)
    page = holdings.page(archive, vector=0.6 * sought + 0.8 * other)
    film(archive, [sought])
    item = film(archive, [0.8 * sought + 0.6 * other] * 20 + [0.96 * sought + 0.28 * other], attempt=2)
    assert nearest(archive, sought) == [(item, 20), (page, None)]


def test_a_minute_of_a_channel_is_one_hit_however_short_its_segments(archive):
    sought, other = holdings.direction(0), holdings.direction(1)
    near = 0.8 * sought + 0.6 * other
    film(archive, [near], name="first")
    best = film(archive, [sought], name="second", after_s=6)
    next_minute = film(archive, [near], name="third", after_s=60)
    assert nearest(archive, sought) == nearest(archive, sought, feed="tv") == [(best, 0), (next_minute, 0)]


def test_the_index_is_built_when_due_and_finds_what_came_before_and_after(archive, site, monkeypatch):
    films = [
        film(archive, map(holdings.direction, range(n, n + 50)), name=str(n), after_s=6 * n)
        for n in range(0, 600, 50)
    ]
    assert not index.update_index(archive.settings)
    monkeypatch.setattr(index, "FEWEST_EMBEDDINGS", 500)
    monkeypatch.setattr(pictures, "COMPARISONS", 60)
    monkeypatch.setattr(pictures, "REACH", 60)
    monkeypatch.setattr(pictures, "FEW_ITEMS", 1)
    assert index.update_index(archive.settings)
    assert not index.update_index(archive.settings)
    later = holdings.page(archive, vector=holdings.direction(1000))
    assert nearest(archive, holdings.direction(123), 1) == [(films[2], 23)]
    assert nearest(archive, holdings.direction(1000), 1) == [(later, None)]
    # Hundreds of frames are nearer than any page, and the best page is neither the first nor the last.
    opposite = -holdings.direction(1000)
    best, last = (
        holdings.page(archive, vector=share * -opposite + (1 - share**2) ** 0.5 * holdings.direction(1001))
        for share in (0.6, 0.8)
    )
    assert nearest(archive, opposite, 1, kind="scan") == [(best, None)]
    assert nearest(archive, opposite, 1, feed="magazines") == [(best, None)]
    with archive.database.connection() as transaction:
        everything = pictures.nearest(transaction, opposite, Filters(), 20, exact=True)
    assert {hit.item for hit in everything} == {*films, later, best, last}


def test_a_mistyped_filter_is_not_taken_for_an_empty_result(archive, site):
    holdings.post(archive, "beer")
    for option, known in (("--feed", "social"), ("--flagged", "sexism")):
        with pytest.raises(UsageError, match=f"'sexist'; it has .*{known}"):
            CliRunner().invoke(
                app, ["search", "beer", option, "sexist"], env=site.environment, catch_exceptions=False
            )


@pytest.mark.models
def test_the_command_finds_pictures_by_words_in_any_language_and_by_a_picture(archive, site):
    from stream.demo import drawings
    from workers.encoders import Encoders
    from workers.picture import Picture

    def on_white(drawing):
        return Image.alpha_composite(Image.new("RGBA", drawing.size, "white"), drawing).convert("RGB")

    images = [on_white(drawings.sailing_boat(0)), on_white(drawings.cigarette(0))]
    vectors = Encoders(archive.settings.models).clip.embed([Picture(image) for image in images])
    boat, cigarette = (str(holdings.page(archive, vector=np.asarray(vector))) for vector in vectors)
    post = str(holdings.post(archive, "Egy vitorlás hajó a tavon"))
    found = site.call("search", "vitorlás hajó")
    assert [line.split()[0] for line in found.stdout.splitlines()[2:]] == [post, boat, cigarette]
    assert found.stderr == ""
    images[1].resize((300, 300)).save(site.folder / "example.jpg")
    assert [hit["item"] for hit in site.lines("search", "--picture", "example.jpg", "--limit", 1)] == [
        cigarette
    ]


def test_the_command_places_a_live_segment_by_its_air_time(capsys):
    aired_at = datetime(2026, 3, 1, 20, 15, tzinfo=UTC)
    hit = Hit(
        uuid4(), "tv", "segment", 1, "scored", None, None, None, aired_at, True, [], None, None, None, None
    )
    _print_table([replace(hit, second=2, similarity=0.3)])
    assert "2026-03-01 20:15:00 UTC, second 2" in capsys.readouterr().out
