import pytest

from tests.workers.sexism.test_sexism_training import POSTS


@pytest.fixture
def posts(tmp_path):
    rows = [f"{post.text},{post.label:d},{'ab'[number % 2]}" for number, post in enumerate(POSTS)]
    (tmp_path / "posts.csv").write_text("\n".join(["text,label,source", *rows]))
    return "posts.csv"


@pytest.mark.models
def test_both_methods_stand_side_by_side_once_trained(own_site, posts):
    assert "not trained" in own_site.call("evaluate", "sexism", posts).stdout
    assert "wrote" in own_site.call("train", "sexism", posts, "--method", "published").stdout
    [report] = own_site.lines("evaluate", "sexism", posts, "--by", "source")
    assert list(report["groups"]) == ["all", "source=a", "source=b"]
    for method in ("default", "published"):
        measured = report["groups"]["all"][method]["examples"]
        assert measured["count"] == 12
        assert measured["figures"]["auc"]["value"] > 0.9
        assert {"accuracy", "precision", "recall", "f1", "calibration_error"} <= set(measured["figures"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "advert"], "nothing to measure"),
        (["evaluate", "advert", "nowhere"], "No such file"),
        (["evaluate", "advert", "posts.csv"], "names no picture"),
        (["train", "advert", "--set", "colour=red"], "it can set pages"),
    ],
)
def test_a_wrong_call_says_what_to_do(own_site, posts, arguments, message):
    assert message in " ".join(own_site.call(*arguments, status=2).stderr.split())
