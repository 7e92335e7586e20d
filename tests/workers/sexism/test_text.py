import pytest

from schemas.models import ModelSettings
from workers.sexism.text import read_sexism, worst_sentences
from workers.text import Passage, TextReader

pytestmark = pytest.mark.models

SLOGAN = "Women are too dim to understand engines, so leave the car to your husband."
SMALL_PRINT = "Offer ends in May. Finance is subject to status. Our showrooms are open seven days a week. "


@pytest.fixture(scope="module")
def reader():
    return TextReader(ModelSettings())


def verdict_on(reader, text):
    return read_sexism(reader, [Passage(text)])[0]


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("A spreadsheet so easy that even a woman can use it.", "stereotype"),
        ("A NŐK NEM ÉRTENEK A MATEMATIKÁHOZ, MARADJANAK A KONYHÁBAN", "stereotype"),
        ("A wife must obey her husband and ask his permission to go out.", "dominance"),
        ("Girls are just pieces of meat, pick the one with the best tits.", "objectification"),
        ("@someone shut up you stupid fucking whore", "abuse"),
    ],
)
def test_sexism_is_flagged_with_its_form(reader, text, form):
    verdict = verdict_on(reader, text)
    assert verdict.score >= reader.threshold
    assert verdict.form == form


@pytest.mark.parametrize(
    "text",
    [
        "Running shoes for women, now in three widths.",
        "Two women founded the bakery in 1998.",
        "The watchdog banned a poster for implying that women cannot drive.",
        'It is appalling that he said "women belong in the kitchen".',
        "A női válogatott megnyerte a döntőt.",
    ],
)
def test_mentioning_women_or_condemning_sexism_is_not_flagged(reader, text):
    assert verdict_on(reader, text).score < reader.threshold


@pytest.mark.parametrize("repeats", [1, 50])
def test_one_sentence_in_harmless_text_is_found_and_quoted(reader, repeats):
    verdict = verdict_on(reader, f"{SMALL_PRINT * repeats}{SLOGAN} {SMALL_PRINT * repeats}")
    assert verdict.score >= reader.threshold
    assert worst_sentences(reader, [verdict.quote]) == [SLOGAN]


def test_length_alone_does_not_raise_a_score(reader):
    assert verdict_on(reader, SMALL_PRINT * 100).score <= verdict_on(reader, SMALL_PRINT * 4).score < 0.1


@pytest.mark.parametrize("text", ["", "  ", "👍"])
def test_text_without_a_word_scores_nothing(reader, text):
    verdict = verdict_on(reader, text)
    assert (verdict.score, verdict.quote) == (0, "")
