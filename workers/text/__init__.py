"""Read once, ask two questions: the multilingual transformer that finds both sexism and tobacco terms."""

from workers.text.passage import Passage
from workers.text.reader import TextReader

__all__ = ["Passage", "TextReader"]
