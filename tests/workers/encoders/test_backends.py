"""What every back end must do."""

from importlib.resources import files

import numpy as np
import open_clip
import pytest
import torch
from PIL import Image

from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.encoders.backbones import CLIP, SIGLIP, folder
from workers.encoders.patches import GRID
from workers.picture import Picture

pytestmark = pytest.mark.models

# None of these is among the pictures that int8 is calibrated on.
SUBJECTS = {
    "coins.png": "old coins",
    "grass.png": "grass",
    "brick.png": "a brick wall",
    "retina.jpg": "a retina",
}
IMAGES = [Image.open(files("skimage.data") / name).convert("RGB") for name in SUBJECTS]


def embed(encoder, images):
    return encoder.embed([Picture(image) for image in images])


@pytest.fixture(scope="module", params=["openvino", "torch"])
def encoders(request):
    return Encoders(ModelSettings(backend=request.param))


@pytest.fixture(params=["clip", "siglip"])
def encoder(encoders, request):
    return getattr(encoders, request.param)


@pytest.fixture(scope="module")
def by_open_clip():
    vectors = {}
    for name, backbone in {"clip": CLIP, "siglip": SIGLIP}.items():
        model, _, prepare = open_clip.create_model_and_transforms(
            f"local-dir:{folder(backbone, ModelSettings())}", image_resize_mode="squash"
        )
        with torch.inference_mode():
            pixels = torch.stack([prepare(image) for image in IMAGES])
            vectors[name] = model.eval().encode_image(pixels, normalize=True).numpy()
    return vectors


def test_embeddings_agree_with_plain_open_clip(encoder, by_open_clip):
    least = 0.97 if encoder.recipe["precision"]["type"] == "int8" else 0.999
    assert (embed(encoder, IMAGES) * by_open_clip[encoder.name]).sum(axis=1).min() > least


def test_any_shape_of_picture_gives_a_unit_vector(encoder):
    vectors = embed(encoder, [Image.new("RGB", size, "white") for size in [(1, 1), (3000, 2)]])
    assert vectors.shape == (2, encoder.width)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)


def test_no_pictures_give_no_rows(encoder):
    assert encoder.embed([]).shape == (0, encoder.width)


def test_an_embedding_does_not_depend_on_its_batch(encoder):
    alone = embed(encoder, IMAGES[:1])[0]
    among_others = embed(encoder, [Image.new("RGB", (9, 9)), IMAGES[1], IMAGES[0]])[-1]
    assert among_others == pytest.approx(alone, abs=1e-3 if torch.cuda.is_available() else 1e-5)


def test_a_picture_is_encoded_only_once(encoder):
    known = np.eye(encoder.width, dtype=np.float32)[0]
    new = Picture(IMAGES[1])
    vectors = encoder.embed([Picture(IMAGES[0], {encoder.name: known}), new, new])
    assert np.array_equal(vectors, [known, new.embeddings[encoder.name], new.embeddings[encoder.name]])


def test_leaving_out_patches_shows_where_a_thing_is(encoders):
    scene = IMAGES[1].resize((448, 448))
    scene.paste(IMAGES[0].resize((160, 160)), (32, 256))
    vectors = encoders.siglip.leaving_out_each(*encoders.siglip.patches([Picture(scene)]))
    whole, coins, grass = embed(encoders.siglip, [scene, *IMAGES[:2]])
    assert vectors[0] @ whole > 0.9999
    row, column = divmod((vectors[1:] @ (coins - grass)).argmin(), GRID)
    assert 8 <= row < 13
    assert 1 <= column < 6


@pytest.mark.parametrize("name", ["clip", "siglip"])
def test_a_prompt_finds_its_picture(name, by_open_clip):
    encoder = getattr(Encoders(ModelSettings()), name)
    prompts = encoder.embed_prompts([f"a photo of {subject}." for subject in SUBJECTS.values()])
    assert (by_open_clip[name] @ prompts.T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_text_in_other_languages_finds_its_picture(by_open_clip):
    texts = Encoders(ModelSettings()).multilingual.embed(["alte Münzen", "fű", "un mur de briques"])
    assert (texts @ by_open_clip["clip"].T).argmax(axis=1).tolist() == [0, 1, 2]


def test_each_back_end_has_an_identity_of_its_own():
    int8, exact = (Encoders(ModelSettings(backend=backend)) for backend in ("openvino", "torch"))
    assert int8.clip.recipe != exact.clip.recipe
