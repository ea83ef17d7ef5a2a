"""How often alarms that know nothing about seizures come out above chance."""

import numpy as np

from analysis.chance.cohort import summarise
from analysis.inference import SIGNIFICANCE
from analysis.score import score_run
from benchmarks.tools import fresh_seed
from tests.reference.random_alarms import SHAPES, random_run

PATIENTS = 1000
COHORTS = 200
COHORT_SIZE = 20
ALARMS_PER_HOUR = (0.1, 0.3, 1)


def shares_above_chance(rng, rate, shape):
    """Return the share of random patients, and of cohorts of them, that each test puts above chance."""
    scores = [score_run(random_run(rng, rate, shape)) for _ in range(COHORTS * COHORT_SIZE)]
    patients = scores[:PATIENTS]
    cohorts = [summarise(scores[first::COHORTS]) for first in range(COHORTS)]
    return {
        "patients": np.mean([score.above_chance for score in patients]),
        "cohorts": np.mean([cohort.above_chance for cohort in cohorts]),
        "cohorts without the trend": np.mean([cohort.p_value < SIGNIFICANCE for cohort in cohorts]),
        "patients by the t-test": np.mean([score.p_value_t_test < SIGNIFICANCE for score in patients]),
    }


def main(seed):
    rng = np.random.default_rng(seed)
    for shape in SHAPES:
        for rate in ALARMS_PER_HOUR:
            shares = shares_above_chance(rng, rate, shape)
            in_words = ", ".join(f"{name} {share:.1%}" for name, share in shares.items())
            print(f"{shape}, {rate} an hour: {in_words}", flush=True)


if __name__ == "__main__":
    main(fresh_seed())
