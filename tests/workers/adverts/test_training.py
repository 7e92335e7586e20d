from random import Random

import numpy as np
import pytest
from PIL import Image

from schemas.errors import UsageError
from schemas.models import ModelSettings
from tests.samples import write_pages
from tests.workers.adverts.pages import demo_pages, rescanned
from workers.adverts.published import edges
from workers.adverts.training import detect
from workers.learning.examples import read_examples
from workers.learning.learner import train_model
from workers.learning.trained import NotTrainedError


def labelled(folder, yes, no, copies=5):
    chance = Random(0)
    for name, page in (("yes", yes), ("no", no)):
        (folder / name).mkdir(parents=True)
        for number in range(copies):
            rescanned(page, chance).save(folder / name / f"{number}.jpg")
    return read_examples(folder)


def test_each_edge_filter_answers_to_its_own_direction():
    down, across = np.mgrid[:100, :100]
    for own, step in enumerate([down > 50, across > 50, down + across > 100, down > across]):
        assert edges(step.astype(np.float32)).reshape(4, -1).max(axis=1).argmax() == own


def test_the_published_method_must_be_trained_first(tmp_path):
    with pytest.raises(NotTrainedError, match="--method published"):
        list(detect([], ModelSettings(advert="published", trained=tmp_path)))


@pytest.mark.models
def test_the_published_network_is_cross_validated_and_then_served(tmp_path):
    examples = labelled(tmp_path / "pages", demo_pages()[1], demo_pages()[0], copies=8)
    settings = ModelSettings(advert="published", trained=tmp_path / "models")
    _, notes = train_model("advert", examples, settings, {"hidden": "16"}, settings.trained)
    found = [each for (each,) in detect(examples, settings)]
    assert len({name.split(",")[0] for name in notes}) == 4
    assert notes["edge network, accuracy"] == 1
    assert [each.flagged for each in found] == [example.label for example in examples]
    assert found[-1].detail["industry"] == "tobacco"


@pytest.mark.models
def test_labels_move_the_heads_and_change_the_model_id(tmp_path):
    examples = labelled(tmp_path / "pages", demo_pages()[1], demo_pages()[3])
    settings = ModelSettings(trained=tmp_path / "models")
    [[before]] = detect(examples[:1], settings)
    train_model("advert", examples, settings, {}, settings.trained)
    [[after], [advert]] = detect([examples[0], examples[-1]], settings)
    assert (before.flagged, after.flagged, advert.flagged) == (True, False, True)
    assert after.model != before.model


@pytest.mark.models
def test_an_edited_list_of_industries_is_put_to_use(tmp_path):
    (tmp_path / "own.toml").write_text('smokes = ["cigarettes"]\nsoap = ["dish soap"]')
    examples = labelled(tmp_path / "pages", demo_pages()[1], demo_pages()[3], copies=1)
    settings = ModelSettings(trained=tmp_path / "models")
    train_model("advert", [], settings, {"industries": str(tmp_path / "own.toml")}, settings.trained)
    assert [found.detail["industry"] for (found,) in detect(examples, settings)] == ["soap", "smokes"]


def test_one_label_alone_trains_nothing(tmp_path):
    examples = labelled(tmp_path / "pages", demo_pages()[1], demo_pages()[0])
    with pytest.raises(UsageError, match="there are 0 and 5"):
        train_model("advert", examples[:5], ModelSettings(), {}, tmp_path / "models")
    assert not list((tmp_path / "models").iterdir())


@pytest.mark.models
def test_a_label_names_its_page_of_a_pdf(tmp_path):
    write_pages(tmp_path / "issue.pdf", [Image.new("RGB", (448, 634), "white"), demo_pages()[1]])
    (tmp_path / "manifest.csv").write_text("path,page,label\nissue.pdf,1,0\nissue.pdf,2,1\nissue.pdf,,1\n")
    *paged, unpaged = read_examples(tmp_path)
    assert [found.flagged for (found,) in detect(paged, ModelSettings())] == [False, True]
    with pytest.raises(UsageError, match=r"issue\.pdf: a label is for one page"):
        list(detect([unpaged], ModelSettings()))
