import json
from decimal import Decimal

from stream.reports.cells import json_text


def test_numbers_that_json_lacks_become_strings():
    row = [float("nan"), float("-inf"), Decimal("Infinity"), Decimal("NaN"), Decimal("2.0"), "NaN é"]
    assert json.loads(json_text(row)) == ["NaN", "-Infinity", "Infinity", "NaN", 2, "NaN é"]
