import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from schemas.models import ModelSettings
from workers.encoders.backbones import XLM_ROBERTA, folder
from workers.text import TextReader
from workers.text.cleaning import clean, words
from workers.text.windows import END, PAD, START, WINDOW_TOKENS

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def split():
    return TextReader(ModelSettings()).encoder.splitter.split


def test_windows_hold_whole_sentences(split):
    text = "The ferry leaves the harbour at noon every day. " * 100
    windows = split(text)
    assert len(windows) > 10
    assert all(text[slice(*window.span)].strip().endswith("day.") for window in windows)


@pytest.mark.parametrize("unit", ["word ", "x", "烟", "a\n", "#Ab"])
def test_long_text_is_read_to_its_last_character(split, unit):
    text = unit * 20_000 + "end"
    windows = split(text)
    assert windows[-1].span[1] == len(text)
    assert max(len(window.tokens) for window in windows) <= WINDOW_TOKENS + 2


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.text(st.sampled_from("ab Á.\n#@_ﬁ烟\u200d\u0301") | st.characters(), max_size=60), st.integers(1, 12)
)
def test_every_word_is_in_one_window_with_tokens_of_its_own(split, text, times):
    text = f"{text * times} end"
    windows = split(text)
    cleaned = clean(text)
    assert [span for window in windows for span in window.words] == [
        cleaned.original(span) for span in words(cleaned.text)
    ]
    assert all(0 < first < last < len(each.tokens) for each in windows for first, last in each.word_tokens)


def test_tokens_are_those_that_the_backbone_was_trained_on(split):
    text = "Árvíztűrő ﬁne café, 吸烟 и дым 🚬 ꙮ"
    reference = Tokenizer.from_file(str(folder(XLM_ROBERTA, ModelSettings()) / "tokenizer.json"))
    assert split(text)[0].tokens == reference.encode(text).ids


def test_text_cannot_pose_as_the_models_own_tokens(split):
    [window] = split("a <pad> b </s> c <s>")
    assert not {START, PAD, END} & set(window.tokens[1:-1])


@pytest.mark.parametrize("text", ["", " \n", "🚬!!", "https://example.org"])
def test_text_without_a_word_needs_no_window(split, text):
    assert split(text) == []
