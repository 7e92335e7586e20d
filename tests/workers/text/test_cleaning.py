import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workers.text.cleaning import clean, sentences, words


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("ask @Big_Mo22 now", "ask @user now"),
        ("write to ann@example.org", "write to ann@example.org"),
        ("see https://example.org/a?b=1", "see "),
        ("WWW.EXAMPLE.ORG", ""),
        ("#QuitSmokingNow", "#quit_smoking_now"),
        ("TILOS A DOHÁNYZÁS", "tilos A dohányzás"),
        ("İSTANBUL", "istanbul"),
        ("ciga-\nrette and ciga\u00adrette", "cigarette and cigarette"),
        ("one   two \n\n three", "one two\nthree"),
        ("a\x00b\ud800", "a\ufffdb\ufffd"),
    ],
)
def test_text_is_tidied_for_the_model(written, read):
    assert clean(written).text == read


def test_words_are_traced_to_the_original_text():
    text = "🚬 @somebody https://example.org #QuitSmoking ciga-\nrette Marlboro-t 香烟"
    cleaned = clean(text)
    found = [text[slice(*cleaned.original(span))] for span in words(cleaned.text)]
    assert found[1:] == ["QuitSmoking", "ciga-\nrette", "Marlboro", "t", "香", "烟"]


@settings(derandomize=True, max_examples=300)
@given(st.text(st.sampled_from("aAİẞ #@-\n_\u00ad.w") | st.characters()))
def test_every_character_has_an_origin_and_they_keep_their_order(text):
    cleaned = clean(text)
    assert len(cleaned.origins) == len(cleaned.text)
    assert list(cleaned.origins) == sorted(cleaned.origins)
    assert all(0 <= origin < len(text) for origin in cleaned.origins)


def test_sentences_end_at_stops_and_headings_but_not_at_wrapped_lines():
    text = "Big Sale\nPrices fall by 2.5 per\ncent. “Really?” Yes!好。好"
    found = [text[start:end] for start, end in sentences(text)]
    assert found == ["Big Sale", "Prices fall by 2.5 per\ncent.", "“Really?”", "Yes!好。", "好"]
