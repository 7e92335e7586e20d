from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pytest
from PIL import Image

from stream.search import index, pictures, texts
from stream.search.hits import Filters
from tests import holdings, records
from workers.analysis.jobs import Embedding

pytestmark = pytest.mark.services


def containing(system, words, **filters):
    with system.database.connection() as connection:
        return [
            hit.item for hit in texts.containing(connection, texts.tidy_words(words), Filters(**filters), 10)
        ]


def nearest(system, vector, count=3, **filters):
    with system.database.connection() as transaction:
        return [
            (hit.item, hit.second) for hit in pictures.nearest(transaction, vector, Filters(**filters), count)
        ]


def film(system, vectors, **fields):
    item = records.segment(system, **fields)
    embeddings = tuple(Embedding("clip-made-up", vector, second) for second, vector in enumerate(vectors))
    records.commit(system, (item, replace(records.seconds(item), embeddings=embeddings)))
    return item.id


def test_text_is_found_as_people_type_it(system):
    offer = holdings.page(system, text="Get 50% off\nrolling   TOBACCO today")
    hungarian = holdings.post(system, "A DOHÁNYZÁS árt; 50 off, tobacco rolling")
    chinese = holdings.post(system, "他在吸烟 a_b (c)")
    for words, found in {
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
    }.items():
        assert containing(system, words) == found, words


def test_filters_narrow_both_kinds_of_search(system):
    vector, late = holdings.direction(0), datetime(2026, 3, 31, 23, 59, tzinfo=UTC)
    advert = holdings.page(system, text="beer", vector=vector, at=late, scores={"advert": 0.9})
    undated = holdings.post(system, "beer", vector=vector)
    for filters, found in (
        ({"feed": "social"}, [undated]),
        ({"kind": "scan"}, [advert]),
        ({"flagged": "advert"}, [advert]),
        ({"until": date(2026, 3, 31)}, [advert]),
        ({"since": date(2026, 4, 1)}, []),
    ):
        assert containing(system, "beer", **filters) == found
        assert [item for item, _ in nearest(system, vector, **filters)] == found


def test_a_minute_of_video_is_one_hit_and_only_its_latest_attempt_counts(system):
    sought, other = holdings.direction(0), holdings.direction(1)
    page = holdings.page(system, vector=0.6 * sought + 0.8 * other)
    film(system, [sought])
    item = film(system, [0.8 * sought + 0.6 * other] * 20 + [0.96 * sought + 0.28 * other], attempt=2)
    assert nearest(system, sought) == [(item, 20), (page, None)]


def test_the_index_is_built_when_due_and_finds_what_came_before_and_after(system, site, monkeypatch):
    films = [film(system, map(holdings.direction, range(n, n + 50)), name=str(n)) for n in range(0, 600, 50)]
    assert not index.update_index(system.settings)
    monkeypatch.setattr(index, "FEWEST_EMBEDDINGS", 500)
    monkeypatch.setattr(pictures, "COMPARISONS", 60)
    monkeypatch.setattr(pictures, "REACH", 60)
    monkeypatch.setattr(pictures, "FEW_ITEMS", 1)
    assert index.update_index(system.settings)
    assert not index.update_index(system.settings)
    later = holdings.page(system, vector=holdings.direction(1000))
    assert nearest(system, holdings.direction(123), 1) == [(films[2], 23)]
    assert nearest(system, holdings.direction(1000), 1) == [(later, None)]
    # Both pages lie at the far end of the index.
    twin, opposite = holdings.page(system, vector=holdings.direction(1000)), -holdings.direction(1000)
    assert nearest(system, opposite, 1, kind="scan")[0][0] in (later, twin)
    with system.database.connection() as transaction:
        everything = pictures.nearest(transaction, opposite, Filters(), 20, exact=True)
    assert {hit.item for hit in everything} == {*films, later, twin}


@pytest.mark.models
def test_the_command_finds_pictures_by_words_in_any_language_and_by_a_picture(system, site):
    from stream.demo import drawings
    from workers.encoders import Encoders
    from workers.picture import Picture

    def on_white(drawing):
        return Image.alpha_composite(Image.new("RGBA", drawing.size, "white"), drawing).convert("RGB")

    images = [on_white(drawings.sailing_boat(0)), on_white(drawings.cigarette(0))]
    vectors = Encoders(system.settings.models).clip.embed([Picture(image) for image in images])
    boat, cigarette = (str(holdings.page(system, vector=np.asarray(vector))) for vector in vectors)
    post = str(holdings.post(system, "Egy vitorlás hajó a tavon"))
    found = site.call("search", "vitorlás hajó")
    assert [line.split()[0] for line in found.stdout.splitlines()[2:]] == [post, boat, cigarette]
    images[1].resize((300, 300)).save(site.folder / "example.jpg")
    assert [hit["item"] for hit in site.lines("search", "--picture", "example.jpg", "--limit", 1)] == [
        cigarette
    ]
