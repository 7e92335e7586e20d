import pytest

from schemas.models import ModelSettings
from workers.smoking.terms import term_detector
from workers.text import Passage, TextReader

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def detector():
    return term_detector(TextReader(ModelSettings()))


def terms_in(detector, text):
    [found] = detector.detect([Passage(text)])
    for each in found:
        assert text[each.detail["start"] : each.detail["end"]] == each.detail["term"]
        assert each.flagged
        assert each.model == detector.card.id
    return [each.detail["term"] for each in found]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("🎉🎉 @friend https://example.org/x bring cigarettes", ["cigarettes"]),
        ("She bought two packs of Lucky Strike and an e-cigarette.", ["Lucky Strike", "e-cigarette"]),
        ("Nagyapám a cigarettáiról sosem mondott le.", ["cigarettáiról"]),
        ("A dohánytermékekre új adót vetnek ki.", ["dohánytermékekre"]),
        ("left my juul at home #VapeLife", ["juul", "VapeLife"]),
        ("FINEST VIRGINIAN LEAF IN EVERY CIGARETTE", ["CIGARETTE"]),
        ("a milder ciga-\nrette for you", ["ciga-\nrette"]),
        ("the smoothest c1garette you can buy", ["c1garette"]),
        ("Il a acheté des cigarettes à la gare.", ["cigarettes"]),
    ],
)
def test_terms_are_found_as_whole_words_of_the_original(detector, text, terms):
    assert terms_in(detector, text) == terms


@pytest.mark.parametrize(
    "text",
    [
        "We had smoked salmon for breakfast.",
        "You will need a pipe wrench for that.",
        "A Dohány utcában lakom.",
        "Elfogyott a dohány, kölcsön kell kérnem a lakbérre.",
        "",
    ],
)
def test_other_senses_are_no_terms(detector, text):
    assert terms_in(detector, text) == []


def test_long_text_is_read_whole(detector):
    filler = "The committee will meet again in the spring to discuss the harbour. " * 60
    assert terms_in(detector, f"Cigars are sold here. {filler}He lit a cigarette. {filler}No tobacco.") == [
        "Cigars",
        "cigarette",
        "tobacco",
    ]
