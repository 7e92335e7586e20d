"""Between probabilities and log odds, without SciPy, which takes long to import."""

from math import exp, log

_SUREST = 30.0


def probability(log_odds: float) -> float:
    return 1 / (1 + exp(-max(log_odds, -_SUREST)))


def log_odds(chance: float) -> float:
    """Finite even at 0 and 1."""
    return log(max(chance, exp(-_SUREST))) - log(max(1 - chance, exp(-_SUREST)))
