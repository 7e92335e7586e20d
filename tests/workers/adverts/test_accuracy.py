import pytest

from schemas.models import ModelSettings
from workers.adverts.training import detect
from workers.learning.evaluation import measure
from workers.learning.selection import select_examples

pytestmark = [pytest.mark.models, pytest.mark.accuracy]

INDUSTRY_OF_TOPIC = {
    "clothing": "fashion",
    "electronics": "technology",
    "household": "home",
    "motorcycles": "cars",
    "personal_care": "beauty",
    "public_service": "public_interest",
    "soft_drinks": "food",
    "watches": "fashion",
}


def answered(data, *where):
    examples = select_examples([data], where=where)
    return list(zip(examples, detect(examples, ModelSettings()), strict=True))


def test_colour_magazines_reach_91_percent(eval_data):
    figures = measure(answered(eval_data / "ads/magazine-pages"))["examples"].figures
    print(figures["balanced_accuracy"])
    assert figures["balanced_accuracy"].value >= 0.91


def test_rvl_cdip_pages_left_out_reach_90_percent(eval_data):
    figures = measure(answered(eval_data / "ads/rvl-cdip", "half=left-out"))["examples"].figures
    print(figures["balanced_accuracy"])
    assert figures["balanced_accuracy"].value >= 0.90


def test_colour_adverts_are_found_with_their_industry(eval_data):
    pairs = [
        (example.columns["topic"], found) for example, (found,) in answered(eval_data / "ads/colour-ads")
    ]
    flagged = sum(found.flagged for _, found in pairs)
    right = sum(found.detail["industry"] == INDUSTRY_OF_TOPIC.get(topic, topic) for topic, found in pairs)
    print(f"of {len(pairs)} adverts, {flagged} found and {right} with the right industry")
    assert flagged / len(pairs) >= 0.95
    assert right / len(pairs) >= 0.8
