import subprocess
import sys

import pytest

HOLD = """
import sys
from pathlib import Path
from deploy import embedded
with getattr(embedded, sys.argv[1])(Path(sys.argv[2])):
    print("ready", flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def home(tmp_path):
    """An awkward name, too long for a Unix socket, below a folder that only its owner may enter."""
    tmp_path.chmod(0o700)
    return tmp_path / f'Ő\'s "home", $x: {"long " * 25}.'


@pytest.fixture
def hold():
    """Starts another process that uses a service until its standard input closes."""
    holders = []

    def start(name, home):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        holders.append(subprocess.Popen([sys.executable, "-c", HOLD, name, home], **pipes, process_group=0))
        return holders[-1]

    yield start
    for holder in holders:
        with holder:
            holder.kill()
