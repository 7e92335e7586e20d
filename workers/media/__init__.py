"""Files in; pages, seconds and posts out. Content decides what a file is, and nothing else is opened."""

from pathlib import Path

Source = Path | bytes
