"""Text in some fifty languages as unit vectors in CLIP's space."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.encoders.backbones import MULTILINGUAL_CLIP, folder
from workers.picture import Vectors

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer


class MultilingualEncoder:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings

    @property
    def recipe(self) -> dict[str, JsonValue]:
        return {"backbone": str(MULTILINGUAL_CLIP)}

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row for each text, to compare with `Encoders.clip`'s pictures."""
        vectors: Vectors = self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return vectors

    @cached_property
    def _model(self) -> "SentenceTransformer":
        from sentence_transformers import SentenceTransformer
        from tqdm import tqdm
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        tqdm.set_lock(threading.RLock())  # Its own lock is a semaphore, which Python reports as leaked.
        return SentenceTransformer(str(folder(MULTILINGUAL_CLIP, self._settings)), device="cpu")
