import subprocess
import sys

import numpy as np
import pytest

from schemas.errors import UsageError
from schemas.models import ModelSettings
from workers.text import Passage, TextReader
from workers.text.heads import ADAPTER, TERM_HEAD, load_head, save_head

pytestmark = pytest.mark.models

TEXTS = [
    "He lit another cigarette.",
    "Women are too stupid to run a company.",
    "A vonat tíz perc késéssel érkezik Szegedre, ezért a csatlakozást nem tudjuk biztosítani.",
    "Fresh bread daily. " * 40,
]


@pytest.fixture(scope="module")
def reader():
    return TextReader(ModelSettings(backend="openvino"))


def log_odds(readings):
    return np.array([stretch.log_odds for reading in readings for stretch in reading.stretches])


def test_reading_does_not_depend_on_the_rest_of_the_batch(reader):
    together = reader.read([Passage(text) for text in TEXTS * 5])[: len(TEXTS)]
    alone = [reader.read([Passage(text)])[0] for text in TEXTS]
    assert log_odds(together) == pytest.approx(log_odds(alone), abs=1e-3)


def test_passage_is_read_once(reader):
    passage = Passage(TEXTS[0])
    first, again = reader.read([passage, passage])
    assert first is again is reader.read([passage])[0]


def test_int8_agrees_with_torch(reader):
    reference = TextReader(ModelSettings(backend="torch"))
    served, exact = (each.read([Passage(text) for text in TEXTS]) for each in (reader, reference))
    assert log_odds(served) == pytest.approx(log_odds(exact), abs=1)
    assert [term.span for term in served[0].terms] == [term.span for term in exact[0].terms] == [(15, 24)]
    assert reader.recipe != reference.recipe


def test_warm_int8_imports_no_training_library(reader):
    reader.read([Passage("warm")])
    program = """
import sys
from schemas.models import ModelSettings
from workers.text import Passage, TextReader
assert TextReader(ModelSettings(backend="openvino")).read([Passage("a cigar")])[0].terms
print(*{"torch", "transformers", "peft", "nncf", "sklearn"} & set(sys.modules), end="")
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout == b""


def test_recipe_and_empty_text_need_no_backbone(tmp_path):
    reader = TextReader(ModelSettings(backbones=tmp_path))
    assert reader.recipe["adapter"]
    assert 0 < reader.threshold < 1
    assert reader.read([Passage("")])[0].stretches == ()


def test_head_of_another_adapter_is_refused(tmp_path):
    other = tmp_path / "other"
    other.write_bytes(b"an older adapter")
    save_head(tmp_path / TERM_HEAD.name, load_head(TERM_HEAD, ADAPTER), other)
    with pytest.raises(UsageError, match="mediawatch train tobacco_term"):
        TextReader(ModelSettings(trained=tmp_path)).read([Passage("a cigar")])


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("We had smoked salmon, then a cigar", ["cigar"]),
        ("Hand me that pipe wrench", []),
        ("They should stop smoking crack", []),
        ("The dryer is smoking and the fire alarm is on", []),
        ("A Dohány utcában lakom", []),
        ("Nincs elég dohányom a lakbérre", []),
    ],
)
def test_word_in_another_sense_is_no_term(reader, text, terms):
    assert [text[slice(*term.span)] for term in reader.read([Passage(text)])[0].terms] == terms
