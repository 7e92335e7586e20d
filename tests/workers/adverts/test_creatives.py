from itertools import combinations
from random import Random

import pytest

from schemas.creatives import MOST_COSINE_DISTANCE, MOST_DIFFERENT_BITS
from schemas.models import ModelSettings
from tests.workers.adverts.pages import demo_pages, rescanned
from workers.adverts.creatives import fingerprint
from workers.encoders import Encoders
from workers.learning.material import image_of
from workers.learning.selection import select_examples
from workers.picture import Picture


def different_bits(one, other):
    return (int(one, 16) ^ int(other, 16)).bit_count()


def test_another_scan_keeps_its_fingerprint_and_another_advert_does_not():
    one, other = demo_pages()[1::2]
    assert different_bits(fingerprint(one), fingerprint(rescanned(one, Random(0)))) <= MOST_DIFFERENT_BITS
    assert different_bits(fingerprint(one), fingerprint(one.reduce(2).convert("L"))) <= 16
    assert different_bits(fingerprint(one), fingerprint(other)) > MOST_DIFFERENT_BITS


@pytest.mark.models
@pytest.mark.accuracy
def test_real_adverts_match_their_simulated_rescans_and_not_each_other(eval_data):
    sets = [eval_data / "ads" / name for name in ("magazine-pages", "colour-ads")]
    adverts = [image_of(example) for example in select_examples(sets, where=["label=1"])]
    chance, count = Random(0), len(adverts)
    pages = [*adverts, *(rescanned(advert, chance) for advert in adverts)]
    prints = [fingerprint(page) for page in pages]
    vectors = Encoders(ModelSettings()).clip.embed([Picture(page) for page in pages])

    def same(i, j):
        near = 1 - vectors[i] @ vectors[j] <= MOST_COSINE_DISTANCE
        return near and different_bits(prints[i], prints[j]) <= MOST_DIFFERENT_BITS

    recognised = sum(same(i, i + count) for i in range(count))
    confused = sum(same(i, j) for i, j in combinations(range(count), 2))
    print(f"{recognised} of {count} rescans recognised, {confused} pairs confused")
    assert recognised / count >= 0.93
    assert confused == 0
