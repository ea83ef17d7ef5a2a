"""These baselines let a run be compared with the literature. None of them decides whether it is above chance."""

import math
from collections.abc import Sequence

import numpy as np

from analysis.inference import binomial_tail

SURROGATES = 30


def random_predictor(predicted: int, seizures: int, fpr_per_hour: float, sop_minutes: float) -> tuple[float, float]:
    """Compare a run with a predictor that raises alarms at random, at the run's rate of false alarms.

    Returns:
        The random predictor's sensitivity, and its probability of predicting `predicted` or more of the seizures.
    """
    alarms_per_sop = fpr_per_hour * sop_minutes / 60
    sensitivity = -math.expm1(-alarms_per_sop)
    return sensitivity, binomial_tail(predicted, seizures, sensitivity)


def surrogate_t_test(predicted: int, chances: Sequence[float], seed: int) -> float:
    """Return the p-value of Pinto et al.'s one-sided t-test of 30 surrogate sensitivities against the observed one.

    It asks whether the surrogates' mean is lower, not whether the result is rare, so it passes far too often.

    Args:
        predicted: How many test seizures were predicted.
        chances: Each test seizure's chance of being predicted when it is moved at random.
        seed: The seed of the surrogates.
    """
    from statsmodels.stats.weightstats import DescrStatsW

    draws = np.random.default_rng(seed).random((SURROGATES, len(chances)))
    surrogate_hits = (draws < np.asarray(chances)).sum(axis=1)
    if surrogate_hits.std() == 0:
        return 1.0 if surrogate_hits[0] >= predicted else 0.0
    _, p_value, _ = DescrStatsW(surrogate_hits).ttest_mean(predicted, alternative="smaller")
    return float(p_value)


def who_wins(extra_seizures: float, extra_warning: float) -> str:
    """Name the forecaster that is better on one count and no worse on the other: "model", "circadian" or "neither".

    Args:
        extra_seizures: How many more seizures the model forecasts than the circadian forecaster, as a count or share.
        extra_warning: How much longer the model is in warning, in any unit. Less is better.
    """
    if extra_seizures == 0 and extra_warning == 0:
        return "neither"
    if extra_seizures >= 0 and extra_warning <= 0:
        return "model"
    if extra_seizures <= 0 and extra_warning >= 0:
        return "circadian"
    return "neither"
