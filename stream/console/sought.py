"""What a search looks for, as it travels in addresses and forms."""

import base64
from uuid import UUID

import numpy as np
from pydantic import Field

from schemas.errors import UsageError
from schemas.limits import MAX_VIDEO_SECONDS
from stream.console.forms import Fields
from stream.console.workshop import Workshop
from stream.search.encoding import encode
from stream.search.pictures import vector_of
from stream.search.saved import Sought
from stream.search.texts import tidy_words
from stream.system import System
from workers.picture import Vectors


class SoughtFields(Fields):
    q: str = ""
    like: UUID | None = None
    """An item whose picture is the example."""
    t: int | None = Field(None, ge=0, le=MAX_VIDEO_SECONDS)
    picture: str | None = Field(None, pattern="^[A-Za-z0-9_-]{1366}$")
    """An uploaded picture's embedding. The picture itself is not kept."""

    @property
    def words(self) -> str:
        return tidy_words(self.q)

    @property
    def given(self) -> dict[str, object]:
        """The fields that say what is sought. New words replace a picture."""
        if self.words:
            return {"q": self.words}
        return self.model_dump(include={"like", "t", "picture"}, exclude_none=True)

    def sought(self, system: System, workshop: Workshop) -> Sought:
        if self.words:
            return Sought(encode(workshop.analyst("search"), system.settings.models, self.words), self.words)
        if self.like:
            with system.database.connection() as connection:
                return Sought(vector_of(connection, self.like, self.t or 0), item=self.like)
        if self.picture:
            vector = np.frombuffer(base64.urlsafe_b64decode(f"{self.picture}=="), "<f2").astype(np.float32)
            if abs(np.linalg.norm(vector) - 1) < 0.01:
                return Sought(vector)
        raise UsageError("search by words or by a picture first")


def packed(vector: Vectors) -> str:
    return base64.urlsafe_b64encode(vector.astype("<f2").tobytes()).decode().rstrip("=")
