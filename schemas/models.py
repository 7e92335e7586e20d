"""The settings that choose models and how they run: the `[models]` table of `mediawatch.toml`."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from schemas.values import Frozen

Method = Literal["default", "published"]
Threshold = Annotated[float, Field(gt=0, lt=1)]


class Thresholds(Frozen):
    advert: Threshold | None = None
    """The score from which a page is an advert."""
    sexism: Threshold | None = None
    """The score from which an advert or a post is flagged as sexist."""
    smoking: Threshold | None = None
    """The score from which a picture or a second is flagged as smoking."""
    tobacco_term: Threshold | None = None
    """The score from which a term is flagged."""


class ModelSettings(Frozen):
    backend: Literal["auto", "openvino", "torch"] = "auto"
    """`auto` is torch in half precision where there is a CUDA device, and OpenVINO int8 elsewhere."""
    threads: PositiveInt | None = None
    """Threads for each model. Unset, every core that the process may use."""
    backbones: Path | None = None
    """A folder of backbones, each under its Hugging Face name, to use instead of downloading."""
    trained: Path | None = None
    """Holds this machine's copy of the promoted models, and the rating model. Unset, `models` in the home."""
    thresholds: Thresholds = Thresholds()
    """For all feeds, in place of the models' own and of those that they have learnt."""
    advert: Method = "default"
    """The method that tells adverts from editorial pages."""
    sexism: Method = "default"
    """The method that scores sexism."""
    sexism_lesson: bool = True
    """Whether a promoted lesson changes sexism scores, in the feeds that it was taught on."""
    smoking: Method = "default"
    """The method that finds smoking in pictures and video."""
