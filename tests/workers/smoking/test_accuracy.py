"""The shipped model at its one threshold, on pictures and video that nothing was fitted or tuned on."""

import csv
from collections import defaultdict

import pytest

from schemas.models import ModelSettings
from workers.learning.evaluation import measure
from workers.learning.examples import read_examples
from workers.learning.selection import select_examples
from workers.media.pages import read_page
from workers.smoking import training
from workers.smoking.composing import compose
from workers.smoking.locating import locate

pytestmark = [pytest.mark.accuracy, pytest.mark.models]

MENDELEY = "smoking/mendeley-smoker-detection"
ROBOFLOW = "smoking/roboflow-cigarette-boxes"
LEFT_OUT = ["mendeley-smoker-detection:split=test", "pictures:half=left-out", "pictures:label=0"]


def answer(examples):
    return list(zip(examples, training.detect(examples, ModelSettings()), strict=True))


def figures(answered, unit="examples"):
    return {name: figure.value for name, figure in measure(answered)[unit].figures.items()}


@pytest.fixture(scope="module")
def everyday(eval_data):
    return answer(select_examples([eval_data / "ordinary/pictures"], where=LEFT_OUT[1:]))


def test_mendeleys_test_split_is_96_percent_right(eval_data):
    assert figures(answer(select_examples([eval_data / MENDELEY], where=["split=test"])))["accuracy"] >= 0.96


def test_another_source_has_a_balanced_accuracy_of_92_percent(eval_data):
    assert figures(answer(read_examples(eval_data / ROBOFLOW)))["balanced_accuracy"] >= 0.92


def test_under_1_percent_of_everyday_photos_are_flagged(everyday):
    assert figures(everyday)["flagged"] < 0.01


def test_few_everyday_photos_cost_more_than_the_filter(everyday):
    stages = [found.detail["stage"] for _, (found,) in everyday]
    assert stages.count("filter") / len(stages) > 0.8
    assert stages.count("close-up") / len(stages) < 0.08


def test_90_percent_of_composed_seconds_are_right(eval_data, tmp_path):
    sets = MENDELEY, ROBOFLOW, "ordinary/pictures", "smoking/video-clips"
    compose(select_examples([eval_data / name for name in sets], where=LEFT_OUT), tmp_path, clips=4)
    assert figures(answer(read_examples(tmp_path)), "seconds")["accuracy"] >= 0.9


def test_under_1_percent_of_smoke_free_footage_is_flagged(eval_data):
    assert figures(answer(read_examples(eval_data / "ordinary/footage")), "seconds")["flagged"] < 0.01


def test_the_middle_of_the_box_is_on_a_cigarette(eval_data, encoders):
    marked = defaultdict(list)
    with (eval_data / ROBOFLOW / "boxes.csv").open() as file:
        for row in csv.DictReader(file):
            marked[row["path"]].append(
                [int(row[edge]) / 640 for edge in ("x_min", "y_min", "x_max", "y_max")]
            )
    hits = []
    for path in list(marked)[::3]:
        box = locate(encoders, ModelSettings(), read_page(eval_data / ROBOFLOW / path).image)
        x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        hits.append(
            any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in marked[path])
        )
    assert sum(hits) / len(hits) >= 0.7
