"""How often alarms that know nothing about seizures come out above chance."""

import numpy as np

from analysis.chance.cohort import summarise
from analysis.score import score_run
from benchmarks.tools import fresh_seed
from tests.reference.random_alarms import SHAPES, random_run

PATIENTS, COHORTS, COHORT_SIZE = 1000, 200, 20

if __name__ == "__main__":
    rng = np.random.default_rng(fresh_seed())
    for shape in SHAPES:
        for rate in (0.1, 0.3, 1):
            scores = [score_run(random_run(rng, rate, shape)) for _ in range(COHORTS * COHORT_SIZE)]
            cohorts = [summarise(scores[n::COHORTS]) for n in range(COHORTS)]
            shares = {
                "patients": [s.above_chance for s in scores[:PATIENTS]],
                "cohorts": [c.above_chance for c in cohorts],
                "cohorts without the trend": [c.p_value < 0.05 for c in cohorts],
                "patients by the t-test": [s.p_value_t_test < 0.05 for s in scores[:PATIENTS]],
            }
            print(
                f"{shape}, {rate} an hour:", ", ".join(f"{k} {np.mean(v):.1%}" for k, v in shares.items()), flush=True
            )
