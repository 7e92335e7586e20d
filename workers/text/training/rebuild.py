"""The adapter and the sexism head, from nothing but the backbone and the data."""

from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score

from schemas.models import ModelSettings
from workers.encoders import backbones
from workers.learning.learner import Notes
from workers.text import Passage, TextReader
from workers.text.heads import SEXISM_HEAD, save_head
from workers.text.training.adapter import Pupil, Schedule
from workers.text.training.curriculum import Curriculum, written
from workers.text.training.samples import lessons
from workers.text.training.sexism_corpus import edos
from workers.text.windows import Splitter

_THRESHOLD = 0.5


def rebuild_adapter(data: Path, epochs: int, settings: ModelSettings, folder: Path) -> Notes:
    curriculum = Curriculum(data)
    backbone = backbones.folder(backbones.XLM_ROBERTA, settings)
    splitter = Splitter(settings)
    pupil = Pupil(backbone, Schedule())
    pupil.fit([lessons(curriculum.epoch(number), splitter) for number in range(epochs)])
    pupil.save(folder)
    return calibrate_sexism(data, settings, folder)


def calibrate_sexism(data: Path, settings: ModelSettings, folder: Path) -> Notes:
    """Scale the head in `folder` so that, as it is served, its scores are probabilities on unseen texts."""
    reader = TextReader(settings.model_copy(update={"trained": folder}))
    samples = [*edos(data, "dev"), *written(held_out=True)]
    readings = reader.read([Passage(sample.text) for sample in samples])
    log_odds = np.array([[max((each.log_odds for each in one.stretches), default=-10)] for one in readings])
    labels = [sample.sexist for sample in samples]
    platt = LogisticRegression().fit(log_odds, labels)

    head = reader.sexism_head
    head["weight"][0] *= platt.coef_.item()
    head["bias"][0] = head["bias"][0] * platt.coef_.item() + platt.intercept_.item()
    head["threshold"][0] = _THRESHOLD
    save_head(folder / SEXISM_HEAD.name, head, reader.encoder.adapter)
    flagged = expit(platt.decision_function(log_odds)) >= _THRESHOLD
    return {"sexism macro-F1 on held-out texts": f1_score(labels, flagged, average="macro")}
