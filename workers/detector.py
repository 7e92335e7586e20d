"""What every detector offers."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

from schemas.detections import Detection, ModelCard

Subject_contra = TypeVar("Subject_contra", contravariant=True)


class Detector(Protocol[Subject_contra]):
    @property
    def card(self) -> ModelCard: ...

    def detect(self, subjects: Sequence[Subject_contra]) -> list[list[Detection]]:
        """Answer for each subject in turn; there may be none.

        An answer never depends on the other subjects. The call blocks while models load and run.
        """
        ...
