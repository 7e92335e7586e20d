"""The settings that choose models and how they run: the `[models]` table of `mediawatch.toml`."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveInt

from schemas.values import Frozen

Method = Literal["default", "published"]


class ModelSettings(Frozen):
    backend: Literal["auto", "openvino", "torch"] = "auto"
    """`auto` is torch in half precision where there is a CUDA device, and OpenVINO int8 elsewhere."""
    threads: PositiveInt | None = None
    """Threads for each model. Unset, every core that the process may use."""
    backbones: Path | None = None
    """A folder of backbones, each under its Hugging Face name, to use instead of downloading."""
    trained: Path | None = None
    """Where `train` keeps its models, which replace the shipped ones. Unset, `models` in the home."""
    advert: Method = "default"
    """The method that tells adverts from editorial pages."""
    sexism: Method = "default"
    """The method that scores sexism."""
    smoking: Method = "default"
    """The method that finds smoking in pictures and video."""
