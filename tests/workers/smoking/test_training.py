from importlib.resources import files

import numpy as np
import pytest
from PIL import Image

from schemas.errors import UsageError
from schemas.models import ModelSettings
from tests.samples import picture, write_picture, write_video
from workers.learning.examples import Example, read_examples
from workers.learning.learner import train_model
from workers.learning.trained import NotTrainedError
from workers.picture import Picture
from workers.smoking import smoking_detector, training
from workers.smoking.composing import compose
from workers.smoking.files import views_of
from workers.smoking.heads import SMOKING, load_heads

PUBLISHED = ModelSettings(smoking="published")


def sample(name, turn=0):
    return Image.open(files("skimage.data") / name).convert("RGB").resize((256, 256)).rotate(turn)


@pytest.fixture(scope="module")
def coffee_or_cat(tmp_path_factory):
    """A labelled folder in which coffee counts as smoking."""
    folder = tmp_path_factory.mktemp("labelled")
    for label, name in {"yes": "coffee.png", "no": "chelsea.png"}.items():
        (folder / label).mkdir()
        for turn in range(6):
            sample(name, 5 * turn).save(folder / label / f"{turn}.jpg")
    return read_examples(folder)


@pytest.fixture(scope="module")
def published(coffee_or_cat, encoders, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    train_model("smoking", coffee_or_cat, PUBLISHED, {"cnn": "resnet18", "epochs": "8"}, folder)
    return smoking_detector(encoders, PUBLISHED.model_copy(update={"trained": folder}))


@pytest.mark.models
def test_training_moves_the_heads_towards_the_labels(coffee_or_cat, encoders, cascade, tmp_path):
    train_model("smoking", coffee_or_cat, ModelSettings(), {}, tmp_path)
    trained = ModelSettings(trained=tmp_path)
    vectors = encoders.siglip.embed([Picture(sample("coffee.png", 12)), Picture(sample("chelsea.png", 12))])
    before, after = (
        load_heads(each).confirm.log_odds(vectors, SMOKING) for each in (ModelSettings(), trained)
    )
    assert np.subtract(*after) > np.subtract(*before) + 1
    assert smoking_detector(encoders, trained).card.id != cascade.card.id


def test_training_needs_both_labels(coffee_or_cat, tmp_path):
    with pytest.raises(UsageError, match="6 and 0"):
        train_model("smoking", [each for each in coffee_or_cat if each.label], ModelSettings(), {}, tmp_path)


def test_a_smoking_video_trains_only_with_its_seconds_marked(tmp_path):
    video = Example(path=write_video(tmp_path / "clip.mp4"), label=True)
    with pytest.raises(UsageError, match=r"clip\.mp4.*`seconds`"):
        train_model("smoking", [video], ModelSettings(), {}, tmp_path)
    with pytest.raises(UsageError, match="1 and 2"):
        train_model(
            "smoking", [video.model_copy(update={"seconds": [(1, 2)]})], ModelSettings(), {}, tmp_path
        )


def test_an_unreadable_example_is_named(tmp_path):
    (tmp_path / "broken.jpg").write_bytes(b"\xff\xd8\xff" + bytes(99))
    with pytest.raises(UsageError, match=r"broken\.jpg"):
        list(views_of(Example(path=tmp_path / "broken.jpg")))


@pytest.mark.models
def test_evaluation_answers_once_for_a_still_and_for_each_second_of_a_video(tmp_path):
    paths = write_picture(tmp_path / "still.png"), write_video(tmp_path / "clip.mp4", seconds=2)
    answers = training.detect([Example(path=path) for path in paths], ModelSettings())
    assert [[(d.start_s, d.end_s) for d in found] for found in answers] == [[(None, None)], [(0, 1), (1, 2)]]


def test_composed_video_shows_smoking_exactly_when_its_manifest_says(tmp_path):
    examples = []
    for number in range(16):
        Image.new("RGB", (40, 30), "red" if number < 4 else "blue").save(tmp_path / f"{number}.png")
        examples.append(Example(path=tmp_path / f"{number}.png", label=number < 4))
    compose(examples, tmp_path / "composed", clips=1)
    (clip,) = read_examples(tmp_path / "composed")
    red = [view.start_s for view in views_of(clip) if view.image.getpixel((9, 9))[0] > 128]
    assert red == [second for start, end in clip.seconds for second in range(int(start), int(end))]
    assert len(red) >= 8


def test_the_published_method_says_how_to_train_it(encoders):
    with pytest.raises(NotTrainedError, match="--method published"):
        smoking_detector(encoders, PUBLISHED)


def test_an_unknown_network_is_refused(coffee_or_cat, tmp_path):
    with pytest.raises(UsageError, match="no pretrained timm model"):
        train_model("smoking", coffee_or_cat, PUBLISHED, {"cnn": "resnet19"}, tmp_path)


@pytest.mark.models
def test_the_published_filter_cuts_at_the_mean_of_the_clip(published):
    (found,) = published.detect([[Picture(picture(seed)) for seed in range(5)]])
    similarities = np.array([each.detail["similarity"] for each in found])
    assert [each.detail["cut"] for each in found] == pytest.approx([similarities.mean()] * 5)
    assert [each.score > 0 for each in found] == list(similarities > similarities.mean())
    assert published.card.method == "published"


@pytest.mark.models
def test_the_published_network_decides_among_the_seconds_that_pass(published):
    clips = [[Picture(sample(name, 12))] * 2 for name in ("coffee.png", "chelsea.png")]
    assert [[each.flagged for each in found] for found in published.detect(clips)] == [
        [True] * 2,
        [False] * 2,
    ]
