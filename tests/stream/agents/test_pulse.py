import os
import signal
import time

import psutil
import pytest

from stream.agents.pulse import PULSE_SECONDS
from tests.sites import eventually

pytestmark = pytest.mark.services


def test_pulse_stops_while_the_models_process_hangs(site):
    pulse = site.folder / "pulse"
    agent = site.start("agent", "webcam", "--pulse", pulse)
    eventually(pulse.exists)
    [models] = [
        child for child in psutil.Process(agent.pid).children() if "spawn_main" in str(child.cmdline())
    ]
    os.kill(models.pid, signal.SIGSTOP)
    try:
        time.sleep(0.5)
        pulse.unlink()
        time.sleep(PULSE_SECONDS + 1)
        assert not pulse.exists()
    finally:
        os.kill(models.pid, signal.SIGCONT)
    eventually(pulse.exists)
    agent.terminate()
    assert agent.wait() == 0
