import pytest

from tests.workers.sexism.test_sexism_training import POSTS


@pytest.fixture
def posts(tmp_path):
    rows = [f"{post.text},{post.label:d},{'ab'[number % 2]}" for number, post in enumerate(POSTS)]
    (tmp_path / "posts.csv").write_text("\n".join(["text,label,source", *rows]), "utf-8")
    return "posts.csv"


@pytest.mark.models
@pytest.mark.services
def test_both_methods_stand_side_by_side_once_trained(site, posts):
    assert "not trained" in site.call("evaluate", "sexism", posts).stdout
    assert "Set models.sexism" in site.call("train", "sexism", posts, "--method", "published").stdout
    [report] = site.lines("evaluate", "sexism", posts, "--by", "source")
    assert list(report["groups"]) == ["all", "source=a", "source=b"]
    for method in ("default", "published"):
        measured = report["groups"]["all"][method]["examples"]
        assert measured["count"] == 12
        assert measured["figures"]["auc"]["value"] > 0.9
        assert {"accuracy", "precision", "recall", "f1", "calibration_error"} <= set(measured["figures"])


@pytest.mark.models
@pytest.mark.services
def test_labelled_files_make_a_candidate_that_can_be_measured_before_it_is_live(site, tmp_path):
    rows = [f"The {sport} match ended in a draw.,1" for sport in ("tennis", "hockey", "rugby", "golf")]
    rows += [f"{sport} starts at noon.,1" for sport in ("Football", "Cricket", "Chess", "Snooker")]
    (tmp_path / "odd.csv").write_text("\n".join(["text,label", *rows]), "utf-8")
    [trained] = site.lines("train", "sexism", "odd.csv")
    trial = trained["comparison"]["files"]
    assert trial["labels"] == trial["live"]["misses"] == 8 > trial["candidate"]["misses"]

    def recall(*options):
        [report] = site.lines("evaluate", "sexism", "odd.csv", "--method", "default", *options)
        return report["groups"]["all"]["default"]["examples"]["figures"]["recall"]["value"]

    assert recall() == 0 < recall("--model", trained["version"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["evaluate", "advert"], "nothing to measure"),
        (["evaluate", "advert", "nowhere"], "No such file"),
        (["evaluate", "advert", "posts.csv"], "names no picture"),
        (["train", "advert", "--set", "colour=red"], "it can set pages"),
        (["train", "advert", "--feed", "tv"], "--feed is for labelled files"),
        (["evaluate", "sexism", "posts.csv", "--model", "smoking-v1"], "nor a version such as sexism-v1"),
        (["evaluate", "sexism", "posts.csv", "--model", "."], "holds no sexism model"),
        (["evaluate", "rating", "--model", "."], "give no files or options"),
        (["train", "rating", "--where", "half=fit"], "takes no --negatives, --where"),
    ],
)
def test_a_wrong_call_says_what_to_do(own_site, posts, arguments, message):
    assert message in " ".join(own_site.call(*arguments, status=2).stderr.split())
