from hypothesis import given, settings
from hypothesis import strategies as st

from stream.console.item.corrections import words_in
from stream.console.item.stretches import Stretch, marked, reviewed

SPANS = st.tuples(st.integers(0, 19), st.integers(1, 8)).map(lambda pair: (pair[0], sum(pair)))


@settings(derandomize=True, deadline=None)
@given(st.sets(st.integers(0, 19)), st.lists(st.tuples(SPANS, st.booleans()), max_size=5))
def test_each_second_shows_the_last_answer_about_it(flagged, answers):
    stretches = reviewed(
        [Stretch(at, at + 1) for at in flagged], [(*span, present) for span, present in answers]
    )
    for at in range(28):
        said = [None, *(present for (start, end), present in answers if start <= at < end)][-1]
        if at in flagged:
            expected = [{None: "flagged", True: "confirmed", False: "overturned"}[said]]
        else:
            expected = ["added"] if said else []
        assert [each.state for each in stretches if each.start <= at < each.end] == expected


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=25), st.lists(SPANS, max_size=4))
def test_marking_keeps_the_text(text, spans):
    assert "".join(piece for piece, _ in marked(text, [Stretch(*span) for span in spans])) == text


def test_a_term_is_found_in_its_text_however_either_encodes_its_accents():
    composed, apart, mixed = "doh\xe1nyz\xe1s", "doha\u0301nyza\u0301s", "doh\xe1nyza\u0301s"
    for text, typed in ((apart, composed), (composed, apart), (mixed, mixed)):
        assert words_in(f"a {text}!", typed, 0) == Stretch(2, 2 + len(text))
