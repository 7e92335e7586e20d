"""Inputs for property-based tests."""

from hypothesis import strategies as st

NUMBERS = ("0", "1", "12", "31", "60", "2024", "-1", "1.5", "1e999", "nan", "9" * 25, "٣", "²")

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)


def jumbles(*words, most=12):
    """A format's words in any order, among odd numbers and characters. Plain noise fails too early."""
    pieces = st.sampled_from((*words, *words, *NUMBERS)) | st.characters(codec="utf-8")
    return st.lists(pieces, max_size=most).map("".join)


@st.composite
def damaged(draw, text, *words):
    """A valid text, with a few stretches replaced."""
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(jumbles(*words, most=2)) + text[at + draw(st.integers(0, 12)) :]
    return text
