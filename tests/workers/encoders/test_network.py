import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from workers.encoders import openvino  # noqa: F401  (switches OpenVINO's telemetry off)
from workers.encoders.network import Network

ALL_AT_ONCE = """
import sys, threading
from tests.workers.encoders.test_network import negation, np
network, start = negation(streams=8), threading.Barrier(8)
sys.setswitchinterval(1e-6)
for _ in range(8):
    threading.Thread(target=lambda: (start.wait(), network(np.float32([1])))).start()
"""


def negation(streams):
    from openvino import Model, compile_model, opset13

    given = opset13.parameter([-1], np.float32)
    compiled = compile_model(Model([opset13.negative(given)], [given]), "CPU", {"NUM_STREAMS": streams})
    return Network(compiled)


def test_each_thread_gets_the_answer_to_its_own_input():
    inputs = [np.arange(size, dtype=np.float32) for size in range(200, 0, -1)]
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(negation(streams=2), inputs))
    assert [answer.tolist() for (answer,) in answers] == [(-each).tolist() for each in inputs]


def test_threads_that_all_make_the_first_call_do_not_deadlock():
    for _ in range(4):
        subprocess.run([sys.executable, "-c", ALL_AT_ONCE], check=True, timeout=120)
