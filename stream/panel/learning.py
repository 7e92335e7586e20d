"""What the panel has to learn from."""

import logging

import numpy as np
from psycopg import Connection

from stream.store.queries import queries_beside
from workers.recommender.fitting import Rated
from workers.recommender.model import RatingModel
from workers.recommender.reactions import encoder_of

SQL = queries_beside(__file__)

log = logging.getLogger(__name__)


def rated_viewings(connection: Connection, model: RatingModel) -> list[Rated]:
    """Those whose features this model's network made, in order of time."""
    encoder, _ = encoder_of(model)
    [(others,)] = connection.execute(SQL["by_other_encoders"], [encoder])
    if others:
        log.warning("%d rated viewings are left out, because another network made their features", others)
    rows = connection.execute(SQL["rated"], [encoder], binary=True)
    return [
        Rated(viewer, advert, rating, series, expression, np.frombuffer(change_sum, "<f4") / compared)
        for viewer, advert, rating, series, expression, change_sum, compared in rows
    ]
