import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def eval_data():
    folder = os.environ.get("MEDIAWATCH_EVAL_DATA")
    if not folder:
        pytest.skip("needs the public data: set MEDIAWATCH_EVAL_DATA to its folder")
    return Path(folder).resolve()
