import re
from pathlib import Path

from tests.chaos.faults import KINDS

TESTS = Path(__file__).parents[1]


def test_the_table_of_faults_names_every_fault_and_only_tests_that_exist():
    page = (TESTS.parent / "docs/faults.md").read_text("utf-8")
    rows = [line for line in page.splitlines() if line.endswith("` |")]
    named = {name for row in rows for name in re.findall(r"\w+", row.split("|")[-2])}
    tests = {
        name
        for file in TESTS.rglob("test_*.py")
        for name in re.findall(r"def (test_\w+)", file.read_text("utf-8"))
    }
    assert named - tests == set(KINDS)
