"""The files of the heads that look for sexism in pictures."""

from pathlib import Path
from typing import Literal

from schemas.models import ModelSettings
from workers.learning.trained import model_file

MODEL = Path(__file__).parent / "model"

Name = Literal["clip", "siglip", "form"]


def file_name(name: Name) -> str:
    return f"sexism-{name}.safetensors"


def head_file(name: Name, settings: ModelSettings) -> Path:
    return model_file(settings, MODEL / file_name(name))
