"""Files in; pages, seconds and posts out. Content decides what a file is, and a decoder opens nothing else."""

from pathlib import Path

Source = Path | bytes
