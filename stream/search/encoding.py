"""Words or a picture as a vector in CLIP's space. The models load in the analyst's process, at first use."""

from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

from schemas.errors import UnreadableError
from schemas.models import ModelSettings
from workers.analysis.analyst import Analyst
from workers.analysis.decoding import decode_each
from workers.analysis.jobs import Rejection
from workers.media import Source
from workers.picture import Picture, Vectors

if TYPE_CHECKING:
    from workers.encoders import Encoders


def encode(analyst: Analyst, settings: ModelSettings, sought: str | Source) -> Vectors:
    [vector] = analyst.each(partial(_encode, settings), [sought])
    if isinstance(vector, Rejection):
        raise UnreadableError(f"cannot search by that: {vector.reason}")
    return vector


def _encode(settings: ModelSettings, subjects: Sequence[str | Source]) -> list[Vectors | Rejection]:
    from workers.media.pages import read_page

    [sought], encoders = subjects, _encoders(settings)
    if isinstance(sought, str):
        return list(encoders.multilingual.embed([sought]))
    [page] = decode_each(read_page, [sought])
    return [page] if isinstance(page, Rejection) else list(encoders.clip.embed([Picture(page.image)]))


@cache
def _encoders(settings: ModelSettings) -> "Encoders":
    from workers.encoders import Encoders

    return Encoders(settings)
