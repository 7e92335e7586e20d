from uuid import uuid4

from schemas.detections import Detection
from schemas.results import Result
from stream.cli.printing import print_results


def page(number, industry, sexism):
    detections = (
        Detection(task="advert", score=0.9, flagged=True, model="m", detail={"industry": industry}),
        Detection(task="sexism", score=sexism, flagged=sexism > 0.5, model="m"),
    )
    return Result(
        item=uuid4(), source="a.pdf", part=number, kind="scan", status="scored", detections=detections
    )


def test_the_summary_counts_adverts_apart_from_concerns_and_ranks_the_worst(capsys):
    pages = [page(1, "food", 0.1), *(page(number, "cars", 0.6 + number / 100) for number in range(2, 14))]
    assert print_results(pages, as_json=False) == 0
    _, ranking, total = capsys.readouterr().out.split("\n\n")
    assert ranking.splitlines()[1] == "  1. a.pdf, page 13: advert 0.90 (cars); sexism 0.73"
    assert ranking.endswith("and 2 more")
    assert total == "Scored 13 pages: 13 adverts (cars 12, food 1), 12 flagged. Rejected 0.\n"
