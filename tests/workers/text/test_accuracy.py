from random import Random

import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score

from schemas.models import ModelSettings
from workers.learning.evaluation import measure
from workers.learning.selection import select_examples
from workers.sexism.text import read_sexism
from workers.text import Passage, TextReader, training

pytestmark = [pytest.mark.models, pytest.mark.accuracy]

SETTINGS = ModelSettings(backend="openvino")


@pytest.fixture(scope="module")
def reader():
    return TextReader(SETTINGS)


def term_f1(data, unit):
    examples = select_examples([data])
    answered = list(zip(examples, training.detect(examples, SETTINGS), strict=True))
    return measure(answered)[unit].figures["f1"].value


def labels_and_flags(reader, examples):
    verdicts = read_sexism(reader, [Passage(example.text) for example in examples])
    return [example.label for example in examples], [each.score >= reader.threshold for each in verdicts]


def test_terms_are_found_in_real_hungarian_sentences(eval_data):
    assert term_f1(eval_data / "tobacco-text/hungarian-nerkor", "spans") >= 0.88


def test_tweets_that_mention_tobacco_are_found(eval_data):
    assert term_f1(eval_data / "tobacco-text/smokpro-tweets", "examples") >= 0.90  # the target is 0.92


def test_sexism_is_found_in_the_edos_test_split(eval_data, reader):
    examples = select_examples([eval_data / "sexism-text/edos"], where=["split=test"])
    assert f1_score(*labels_and_flags(reader, examples), average="macro") >= 0.81


def test_sexism_is_found_in_a_source_never_trained_on(eval_data, reader):
    examples = Random(0).sample(select_examples([eval_data / "sexism-text/call-me-sexist-but"]), 2000)
    assert f1_score(*labels_and_flags(reader, examples), average="macro") >= 0.72


def test_hatred_of_women_is_found_across_languages(eval_data, reader):
    examples = Random(0).sample(select_examples([eval_data / "sexism-text/hatecheck-women"]), 1000)
    assert balanced_accuracy_score(*labels_and_flags(reader, examples)) >= 0.75


def test_ordinary_advert_copy_is_seldom_flagged(eval_data, reader):
    examples = select_examples(
        [eval_data / "sexism-text/ad-copy-unlabelled"], where=["kind=slogan_random,ocr"]
    )
    _, flags = labels_and_flags(reader, examples)
    assert sum(flags) / len(flags) < 0.05
