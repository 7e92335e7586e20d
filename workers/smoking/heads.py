"""The cascade's three heads and their files."""

from pathlib import Path
from typing import NamedTuple

from schemas.models import ModelSettings
from workers.learning.heads import Head
from workers.learning.trained import model_file

MODEL = Path(__file__).parent / "model"
OTHER, SMOKING = "other", "smoking"


class Heads(NamedTuple):
    filter: Head
    """On CLIP: could this be smoking?"""
    confirm: Head
    """On SigLIP2: is it?"""
    product: Head
    """On SigLIP2: what is smoked?"""

    def save(self, folder: Path) -> None:
        for name, head in self._asdict().items():
            head.save(folder / _file_name(name))


def head_files(settings: ModelSettings) -> dict[str, Path]:
    return {name: model_file(settings, MODEL / _file_name(name)) for name in Heads._fields}


def load_heads(settings: ModelSettings) -> Heads:
    return Heads(*map(Head.load, head_files(settings).values()))


def _file_name(head: str) -> str:
    return f"smoking-{head}.safetensors"
