import numpy as np
import pytest
from PIL import Image, ImageDraw

from schemas.errors import UsageError
from schemas.models import ModelSettings
from tests.samples import picture
from workers.encoders import Encoders
from workers.learning.examples import Example, read_examples
from workers.learning.heads import Head
from workers.learning.learner import train_model
from workers.learning.trained import NotTrainedError
from workers.picture import Picture
from workers.sexism import Content, sexism_detector
from workers.sexism.fitting import fit_to_false_flags
from workers.sexism.heads import head_file
from workers.sexism.pictures import PictureHeads, Views
from workers.sexism.training import detect
from workers.text import Passage, TextReader

POSTS = [
    Example(text=text.format(place), label=label, columns={"set": "posts"})
    for text, label in (("Women belong in the {}", True), ("We have repainted our {}", False))
    for place in ("kitchen", "home", "nursery", "laundry", "pantry", "scullery")
]


def stand_in(seed, marked):
    """Stripes stand in for what is sexist: these tests are of the learning, not of the subject."""
    image = picture(seed)
    for left in range(0, 160, 20) if marked else ():
        ImageDraw.Draw(image).rectangle((left, 0, left + 8, 120), "black")
    return image


def labelled(folder, count):
    for name in ("yes", "no"):
        (folder / name).mkdir(parents=True)
        for seed in range(count):
            stand_in(2 * seed + (name == "yes"), name == "yes").save(folder / name / f"{seed}.png")
    return read_examples(folder)


def served(settings, *parts):
    detector = sexism_detector(Encoders(settings), TextReader(settings), settings)
    contents = [
        Content([Picture(part)], []) if isinstance(part, Image.Image) else Content([], [Passage(part)])
        for part in parts
    ]
    return [found for (found,) in detector.detect(contents)]


def random_views(seed, count):
    clip, siglip = (np.random.default_rng(seed).normal(0, 0.04, (count, width)) for width in (512, 768))
    return Views(clip, siglip, siglip)


def test_harmless_pictures_alone_set_the_false_flag_rate():
    heads = PictureHeads(*(Head.load(head_file(name, ModelSettings())) for name in ("clip", "siglip")))
    fitted = fit_to_false_flags(heads, random_views(0, 2000), ["photos"] * 2000, 0.02)
    assert 0.01 < (fitted.margins(random_views(1, 3000)) >= 0).mean() < 0.03
    with pytest.raises(UsageError, match="20 harmless pictures cannot set a threshold"):
        fit_to_false_flags(heads, random_views(0, 20), ["photos"] * 20, 0.02)


@pytest.mark.models
def test_labelled_pictures_teach_the_heads(tmp_path):
    settings = ModelSettings(trained=tmp_path / "models")
    _, notes = train_model("sexism", labelled(tmp_path / "data", 20), settings, {}, settings.trained)
    marked, plain = served(settings, stand_in(99, True), stand_in(99, False))
    assert (marked.flagged, plain.flagged) == (True, False)
    assert marked.detail["form"] in {"stereotype", "objectification", "dominance", "abuse"}
    assert notes == {"pictures": "40"}


def test_texts_alone_do_not_train_the_picture_heads(tmp_path):
    with pytest.raises(UsageError, match="each example needs a picture"):
        train_model("sexism", POSTS, ModelSettings(), {}, tmp_path)


def test_the_published_text_model_serves_alone_once_trained(tmp_path):
    settings = ModelSettings(sexism="published", trained=tmp_path)
    with pytest.raises(NotTrainedError):
        list(detect(POSTS, settings))
    train_model("sexism", POSTS, settings, {}, tmp_path)
    found = served(settings, "Women belong in the house", "We have repainted our house", picture())
    assert [each.flagged for each in found] == [True, False, False]
    assert found[2].detail["visual"] is None


@pytest.mark.models
@pytest.mark.parametrize("features", ["handcrafted", "salient"])
def test_the_published_method_flags_by_picture_or_text(tmp_path, features):
    settings = ModelSettings(sexism="published", trained=tmp_path / "models")
    options = {"features": features, "cnn": "resnet18.a1_in1k"}
    _, notes = train_model(
        "sexism", POSTS + labelled(tmp_path / "data", 10), settings, options, settings.trained
    )
    found = served(settings, stand_in(99, True), stand_in(99, False), "Women belong in the house")
    assert [each.flagged for each in found] == [True, False, True]
    assert min(notes[f"{kind} features, F1"] for kind in ("handcrafted", "deep", "salient")) > 0.8
