from random import Random

import pytest

from schemas.errors import UsageError
from workers.text.passage import FORMS
from workers.text.training import sexism_corpus
from workers.text.training.curriculum import written
from workers.text.training.noise import roughened
from workers.text.training.samples import Sample, mark, marks, unmark
from workers.text.training.term_corpus import SHIPPED_TERMS, Language, read_languages, variations, vouched


def test_marks_and_spans_turn_into_each_other():
    marked = "Egy [[szivar]] és két [[Pall Mall]]."
    text, spans = unmark(marked)
    assert [text[start:end] for start, end in spans] == ["szivar", "Pall Mall"]
    assert mark(text, spans) == marked


def test_noise_keeps_every_mark():
    random = Random(0)
    for paragraph in read_languages(SHIPPED_TERMS)["hu"].paragraphs:
        assert len(marks(roughened(paragraph, random).text)) == len(marks(paragraph.text))


def test_only_unambiguous_terms_are_put_into_other_paragraphs():
    language = Language(("snus", "pipe"), (Sample("I want a [[cigar]]", 0), Sample("a burst pipe", 0)))
    texts = {sample.text for sample in variations(language, Random(0), uses=3)}
    assert "I want a [[snus]]" in texts
    assert "I want a [[pipe]]" not in texts


def test_unmarked_text_that_may_hide_a_term_teaches_nothing_about_terms():
    samples = vouched([Sample("Two Cigars, please", 0), Sample("Two teas", 0)], [Language(("cigar",), ())])
    assert [sample.marked for sample in samples] == [False, True]


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("en.paragraphs.txt", b"fine\nan open [[mark", "line 2: a mark is not closed"),
        ("hu.terms.txt", "dohány".encode("latin-1"), "not UTF-8"),
        ("terms.txt", b"snus", "holds no LANG.terms.txt"),
    ],
)
def test_faulty_term_files_are_refused_with_the_reason(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=reason):
        read_languages(tmp_path)


def test_every_twin_has_a_known_form_and_two_texts():
    assert all(sexist.form in FORMS and sexist.text and twin.text for sexist, twin in sexism_corpus.twins())


def test_held_out_sexist_texts_are_not_taught():
    taught, held_out = ({each.text for each in written(side) if each.sexist} for side in (False, True))
    assert held_out
    assert not taught & held_out
