"""Where downloaded programs and built models are kept: per user, apart from any home's data."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("MEDIAWATCH_CACHE") or user_cache_path("mediawatch")).expanduser().absolute()
