"""What `mediawatch evaluate rating` and `mediawatch train rating` do."""

import json
from collections.abc import Sequence
from pathlib import Path

from schemas.errors import UsageError
from schemas.settings import Settings, load_settings
from stream.cli.printing import print_table
from stream.panel.learning import rated_viewings
from stream.store.database import open_database
from stream.store.durable import overwrite
from workers.recommender.evaluation import Evaluation, Gain, evaluate
from workers.recommender.fitting import Rated
from workers.recommender.model import FILE, RatingModel
from workers.recommender.training import Candidate, train_head

EPOCHS = 3


def evaluate_rating(as_json: bool) -> None:
    settings = load_settings()
    evaluation = evaluate(_stored(settings, RatingModel.in_use(settings.models)), settings.panel.top)
    if as_json:
        print(json.dumps({"task": "rating", **evaluation.model_dump()}))
    else:
        print_evaluation(evaluation)


def train_rating(data: Sequence[Path], options: Sequence[str], into: Path | None, as_json: bool) -> None:
    """With no data, fit the head on stored features. With a folder of recordings, fine-tune the network."""
    settings = load_settings()
    candidate = _candidate(settings, data, dict(option.partition("=")[::2] for option in options))
    path = (into or settings.models.trained or settings.home) / FILE
    if not candidate.shortcoming:
        overwrite(path, candidate.file)
    if as_json:
        files = [] if candidate.shortcoming else [str(path)]
        notes = {"shortcoming": candidate.shortcoming, **candidate.evaluation.model_dump()}
        print(json.dumps({"task": "rating", "method": "default", "files": files, "notes": notes}))
        return
    print_evaluation(candidate.evaluation)
    print(f"Not promoted: {candidate.shortcoming}." if candidate.shortcoming else f"wrote {path}")


def print_evaluation(evaluation: Evaluation) -> None:
    print(
        f"{evaluation.viewings:,} viewings of {evaluation.viewers:,} viewers, each predicted from others.\n"
    )
    columns = {"MAE": evaluation.mae} | {
        f"hit ratio at {k}": each for k, each in evaluation.hit_ratio.items()
    }
    methods = dict.fromkeys(method for column in columns.values() for method in column)
    print_table(
        ["method", *columns],
        (
            [method, *(f"{each[method]:.3f}" if method in each else None for each in columns.values())]
            for method in methods
        ),
    )
    verdict = "Faces help" if evaluation.faces_help else "Faces do not help"
    print(f"\n{verdict} to predict ratings: they lower the MAE by {_interval(evaluation.mae_gain)}.")
    if gain := evaluation.hit_gain:
        verdict = "Faces help" if gain.low > 0 else "Faces do not help"
        print(f"{verdict} to choose adverts: they raise the hit ratio at 1 by {_interval(gain)}.")


def _interval(gain: Gain) -> str:
    return f"{gain.value:.3f} (95% interval {gain.low:.3f} to {gain.high:.3f})"


def _candidate(settings: Settings, data: Sequence[Path], options: dict[str, str]) -> Candidate:
    epochs = options.pop("epochs", str(EPOCHS)) if data else "1"
    if options or len(data) > 1 or not epochs.isdecimal() or not int(epochs):
        raise UsageError("call it as `train rating`, or as `train rating FOLDER [--set epochs=N]`")
    if data:
        from workers.recommender.tuning import fine_tune

        return fine_tune(data[0], settings.models, int(epochs))
    model = RatingModel.in_use(settings.models)
    return train_head(_stored(settings, model), model)


def _stored(settings: Settings, model: RatingModel) -> list[Rated]:
    with open_database(settings) as database, database.connection() as connection:
        return rated_viewings(connection, model)
