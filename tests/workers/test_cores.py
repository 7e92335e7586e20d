import os
import subprocess
import sys

from workers.cores import on_all_cores


def test_answers_keep_the_order_of_their_subjects():
    assert [on_all_cores(str, range(count)) for count in (0, 1, 3)] == [[], ["0"], ["0", "1", "2"]]


def test_a_process_held_to_one_core_counts_one():
    program = f"""
import os
os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])
from workers.cores import usable_cores
print(usable_cores())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "1\n"
