"""The files of the advert heads."""

from pathlib import Path
from typing import Literal

from schemas.models import ModelSettings
from workers.learning.trained import model_file

Name = Literal["clip", "siglip", "industry", "source"]


def file_name(name: Name) -> str:
    return f"advert-{name}.safetensors"


def head_file(name: Name, settings: ModelSettings) -> Path:
    return model_file(settings, Path(__file__).parent / "model" / file_name(name))
