"""What the panel has to learn from."""

import numpy as np
from psycopg import Connection

from stream.store.queries import queries_beside
from workers.recommender.fitting import Rated
from workers.recommender.model import RatingModel
from workers.recommender.reactions import encoder_of

SQL = queries_beside(__file__)


def rated_viewings(connection: Connection, model: RatingModel) -> list[Rated]:
    """Those whose features this model's network made, in order of time."""
    rows = connection.execute(SQL["rated"], [encoder_of(model)[0]], binary=True)
    return [
        Rated(viewer, advert, rating, series, expression, np.frombuffer(change_sum, "<f4") / compared)
        for viewer, advert, rating, series, expression, change_sum, compared in rows
    ]
