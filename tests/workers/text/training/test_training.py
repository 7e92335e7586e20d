import pytest

from schemas.errors import UsageError
from schemas.models import ModelSettings
from workers.encoders import backbones
from workers.learning.examples import Example
from workers.learning.learner import train_model
from workers.text import Passage, TextReader
from workers.text.training.adapter import Pupil, Schedule
from workers.text.training.samples import Sample, lessons
from workers.text.windows import Splitter

pytestmark = pytest.mark.models


def terms_in(reader, text):
    return [text[slice(*term.span)] for term in reader.read([Passage(text)])[0].terms]


def test_added_terms_and_languages_are_learnt_and_no_sexism_score_changes(tmp_path):
    (tmp_path / "en.terms.txt").write_text("Harbour Gold\n", "utf-8")
    (tmp_path / "fi.terms.txt").write_text("savuke\nnuuska\n", "utf-8")
    (tmp_path / "fi.paragraphs.txt").write_text(
        "Hän osti askin [[savukkeita]].\nSöin lohta.\nOnko sinulla [[nuuskaa]]?\nOnko sinulla kynää?\n",
        "utf-8",
    )
    settings = ModelSettings(trained=tmp_path / "models")
    train_model("tobacco_term", [], settings, {"terms": str(tmp_path)}, settings.trained)

    shipped, trained = TextReader(ModelSettings()), TextReader(settings)
    advert = "Ask for Harbour Gold at the counter."
    assert terms_in(shipped, advert) == []
    assert terms_in(trained, advert) == ["Harbour Gold"]
    assert terms_in(trained, "Veljeni käyttää nuuskaa joka päivä.") == ["nuuskaa"]
    assert terms_in(trained, "We had smoked salmon for breakfast.") == []
    assert terms_in(trained, "He lit a cigar by the harbour.") == ["cigar"]
    assert trained.recipe == shipped.recipe
    assert trained.term_recipe != shipped.term_recipe


def test_positive_example_without_spans_is_refused(tmp_path):
    with pytest.raises(UsageError, match="column `terms`"):
        train_model("tobacco_term", [Example(text="a cigar", label=True)], ModelSettings(), {}, tmp_path)


def test_adapter_learns_both_tasks_and_is_served_as_saved(tmp_path):
    backbone = backbones.folder(backbones.XLM_ROBERTA, ModelSettings())
    samples = [Sample("women cannot think", 1, form="abuse"), Sample("light a [[cigar]]", 0)]
    pupil = Pupil(backbone, Schedule(rank=2, learning_rate=2e-3))
    pupil.fit([lessons(samples, Splitter(ModelSettings()))] * 16)
    pupil.save(tmp_path)

    reader = TextReader(ModelSettings(backend="torch", trained=tmp_path))
    sexist, harmless = reader.read([Passage("women cannot think"), Passage("light a cigar")])
    assert sexist.stretches[0].log_odds > 0 > harmless.stretches[0].log_odds
    assert [term.span for term in harmless.terms] == [(8, 13)]
