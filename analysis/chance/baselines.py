"""Comparisons with the literature. None of them decides whether a run is above chance."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import bdtrc, stdtr

SURROGATES = 30


def random_predictor(predicted: int, seizures: int, fpr_per_hour: float, sop_minutes: float) -> tuple[float, float]:
    """The sensitivity of alarms that come at random at this rate, and the p-value of `predicted` hits by them."""
    chance = -math.expm1(-fpr_per_hour * sop_minutes / 60)
    return chance, float(bdtrc(predicted - 1, seizures, chance))


def surrogate_t_test(predicted: int, chances: Sequence[float], seed: int) -> float:
    """Pinto et al.'s one-sided t-test of 30 surrogate sensitivities against the observed one.

    It asks whether the surrogates' mean is lower, not whether the result is rare, so it passes far too often.
    """
    hits = (np.random.default_rng(seed).random((SURROGATES, len(chances))) < np.asarray(chances)).sum(axis=1)
    if not hits.std():
        return float(hits[0] >= predicted)
    return float(stdtr(SURROGATES - 1, (hits.mean() - predicted) / hits.std(ddof=1) * math.sqrt(SURROGATES)))


def who_wins(sensitivities: tuple[float, float], warnings: tuple[float, float]) -> str:
    """`model` or `circadian` for the first or second, if it is better on one count and no worse on the other."""
    gains = sensitivities[0] - sensitivities[1], warnings[1] - warnings[0]
    if min(gains) >= 0 and max(gains) > 0:
        return "model"
    return "circadian" if max(gains) <= 0 and min(gains) < 0 else "neither"
