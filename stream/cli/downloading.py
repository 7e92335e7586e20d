"""`download`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from schemas.models import ModelSettings


def download() -> None:
    """Fetch every program and model now, so that later commands need no internet."""
    from huggingface_hub.constants import HF_HUB_CACHE

    from deploy.programs import install_kafka, install_postgres, program
    from schemas.cache import cache_folder
    from schemas.settings import load_settings

    models = load_settings().models
    install_postgres()
    install_kafka()
    program("ffmpeg")
    _prepare_models(models)
    print("Everything is here. A machine with no internet needs a copy of these folders:")
    print(f"  {cache_folder()} (MEDIAWATCH_CACHE)")
    print(
        f"  {models.backbones} (models.backbones)" if models.backbones else f"  {HF_HUB_CACHE} (HF_HUB_CACHE)"
    )


def _prepare_models(settings: "ModelSettings") -> None:
    """Using a model once builds it, and shows that it runs."""
    from PIL import Image, ImageDraw

    from workers.analysis.detectors import Detectors
    from workers.encoders import backbones
    from workers.picture import Picture
    from workers.recommender.reactions import RESNET
    from workers.text import Passage

    # Also those of int8 models that are built already, since another kind of CPU builds its own.
    for backbone in (*vars(backbones).values(), RESNET):
        if isinstance(backbone, backbones.Backbone):
            backbones.folder(backbone, settings)
    detectors, image = Detectors(settings), Image.radial_gradient("L").convert("RGB")
    detectors.encoders.clip.embed([Picture(image)])
    detectors.encoders.siglip.embed([Picture(image)])
    detectors.reader.read([Passage("Good morning.")])
    detectors.reactions.look(image)
    ImageDraw.Draw(image).text((40, 110), "Good morning", "white", font_size=28)
    detectors.ocr.read(image)
