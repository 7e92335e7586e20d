"""The adapter and the sexism head, from nothing but the backbone and the data."""

from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from schemas.errors import UsageError
from schemas.models import ModelSettings
from workers.encoders import backbones
from workers.learning.learner import Notes
from workers.text import Passage, TextReader
from workers.text.heads import SEXISM_HEAD, save_head
from workers.text.training.adapter import Pupil, Schedule
from workers.text.training.cue_weights import wording_weights
from workers.text.training.curriculum import Curriculum, written
from workers.text.training.samples import lessons
from workers.text.training.sexism_corpus import edos
from workers.text.windows import Splitter

_THRESHOLDS = (0.35, 0.4, 0.45, 0.5)
_LEAST_F1 = 0.55


def rebuild_adapter(data: Path, epochs: int, push: float, settings: ModelSettings, folder: Path) -> Notes:
    curriculum = Curriculum(data)
    backbone = backbones.folder(backbones.XLM_ROBERTA, settings)
    splitter = Splitter(settings)
    pupil = Pupil(backbone, Schedule(push=push))
    rounds = [curriculum.warm_up(), *map(curriculum.epoch, range(epochs))]
    pupil.fit([lessons(samples, splitter) for samples in rounds])
    pupil.save(folder)
    return calibrate_sexism(data, settings, folder)


def calibrate_sexism(data: Path, settings: ModelSettings, folder: Path) -> Notes:
    """Give the head in `folder` its cues, and scale its scores to probabilities on unseen texts."""
    reader = TextReader(settings.model_copy(update={"trained": folder}))
    head = reader.sexism_head
    taught = [*edos(data, "train"), *written(held_out=False)]
    head["cues"] = wording_weights(lessons(taught, reader.encoder.splitter))
    samples = [*edos(data, "dev"), *written(held_out=True)]
    readings = reader.read([Passage(sample.text) for sample in samples])
    log_odds = np.array([[max((each.log_odds for each in one.stretches), default=-10)] for one in readings])
    labels = [sample.sexist for sample in samples]
    platt = LogisticRegression().fit(log_odds, labels)
    scores = expit(platt.decision_function(log_odds))
    f1, threshold = max((f1_score(labels, scores >= each, average="macro"), each) for each in _THRESHOLDS)
    if f1 < _LEAST_F1:
        raise UsageError(f"the adapter learnt next to nothing (macro-F1 {f1:.2f}); train for more epochs")

    head["cues"] *= platt.coef_.item()
    head["weight"][0] *= platt.coef_.item()
    head["bias"][0] = head["bias"][0] * platt.coef_.item() + platt.intercept_.item()
    head["threshold"][0] = threshold
    save_head(folder / SEXISM_HEAD.name, head, reader.encoder.adapter)
    return {"sexism macro-F1 on held-out texts": f1, "threshold": threshold}
