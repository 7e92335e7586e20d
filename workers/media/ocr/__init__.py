"""The printed text of a picture, in paragraphs."""

from PIL.Image import Image, Transpose

from schemas.models import ModelSettings
from workers.media.ocr.finding import LineFinder, cut, level, lie_sideways
from workers.media.ocr.reading import LineReader
from workers.media.paragraphs import Line, paragraphs

_LONGEST_SIDE = 16_000  # OpenCV cuts lines out of nothing over 32,767


class Ocr:
    """Reads Latin, Greek, Chinese and Japanese script. Loads on first use. Threads may share it."""

    SIDE = 1200
    """The short side that makes a magazine's body text legible."""

    def __init__(self, settings: ModelSettings) -> None:
        self._finder, self._reader = LineFinder(settings), LineReader(settings)

    def read(self, image: Image) -> str:
        """One paragraph a line, whichever way up the page lies. Empty when there is no text."""
        image = image.reduce(-(-max(image.size) // _LONGEST_SIDE)).convert("RGB")
        boxes = self._finder.find(image)
        if lie_sideways(boxes):
            image = image.transpose(Transpose.ROTATE_90)
            boxes = self._finder.find(image)
        if self._finder.hang_upside_down(image, boxes):
            image = image.transpose(Transpose.ROTATE_180)
            boxes = self._finder.find(image)
        if not len(boxes):
            return ""
        lines = [
            Line(text, *box.min(axis=0).tolist(), *box.max(axis=0).tolist())
            for box, text in zip(level(boxes), self._reader.read(cut(image, boxes)), strict=True)
            if any(character.isalnum() for character in text)
        ]
        return "\n".join(paragraphs(lines))
