"""This benchmark times the statistics that Ictalens computes itself against the libraries that the tests check them by.

It also times the loading of the libraries that do the rest. All times are CPU time on one thread.
"""

import subprocess
import sys

import numpy as np
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import fleiss_kappa
from threadpoolctl import threadpool_limits

from analysis.qualitative import agreement, ratings
from benchmarks.tools import cpu_seconds, fresh_seed, report

PASSAGES = 2000
PASSAGE_LENGTH = 300
CODES = 20
PARTICIPANTS = 30
EXPLANATIONS = 5
LIBRARY_MODULES = ("scipy.stats", "statsmodels.stats.proportion", "sklearn.metrics")


def bootstrapped_agreement(rng):
    """Time all five measures with their intervals, against each library's one measure on as many resamples."""
    in_truth = rng.random((CODES, PASSAGES, 1)) < 0.05
    slips = rng.random((CODES, PASSAGES, 2)) < 0.01
    applied = in_truth ^ slips
    code, passage, coder = np.nonzero(applied)
    starts = np.arange(PASSAGES) * PASSAGE_LENGTH
    ends = starts + PASSAGE_LENGTH
    codings = np.column_stack([code, coder, starts[passage], ends[passage]])
    material = agreement.Material(starts, ends, np.ones((PASSAGES, 2), dtype=bool), codings)

    def resamples():
        for by_passage in applied:
            for _ in range(agreement.RESAMPLES):
                yield by_passage[rng.integers(PASSAGES, size=PASSAGES)]

    def with_scikit_learn():
        for sample in resamples():
            cohen_kappa_score(*sample.T)

    def with_statsmodels():
        for sample in resamples():
            coders_applying = sample.sum(axis=1)
            fleiss_kappa(np.column_stack([coders_applying, 2 - coders_applying]))

    what = f"Agreement on {CODES} codes and {PASSAGES:,} passages"
    ours = cpu_seconds(lambda: agreement.measure(material, CODES, list(range(CODES))))
    report(what, ours, cpu_seconds(with_scikit_learn, repeats=1), "scikit-learn's Cohen's kappa alone")
    report(what, ours, cpu_seconds(with_statsmodels), "statsmodels' Fleiss' kappa alone")


def permutation_tests(rng):
    """Time the two tests of ratings against SciPy's, with its own statistics and as many permutations."""
    medians = rng.integers(1, ratings.POINTS + 1, (PARTICIPANTS, EXPLANATIONS)).astype(float)
    groups = np.array_split(medians[:, 0], 3)

    def with_scipy(samples, test, permutation_type):
        return stats.permutation_test(
            samples,
            lambda *permuted, axis: test(*permuted, axis=axis).statistic,
            permutation_type=permutation_type,
            n_resamples=ratings.PERMUTATIONS,
            alternative="greater",
        )

    report(
        f"Whether 3 groups of {PARTICIPANTS} participants differ",
        cpu_seconds(lambda: ratings.p_groups_differ(groups)),
        cpu_seconds(lambda: with_scipy(groups, stats.kruskal, "independent")),
        "SciPy",
    )
    report(
        f"Whether {EXPLANATIONS} explanations differ for {PARTICIPANTS} participants",
        cpu_seconds(lambda: ratings.p_kinds_differ(medians)),
        cpu_seconds(lambda: with_scipy(medians.T, stats.friedmanchisquare, "samples")),
        "SciPy",
    )


def loading_times():
    """Time each library's import in a new process that has loaded the scoring code already."""
    for module in LIBRARY_MODULES:
        program = (
            "import time, analysis.score; start = time.process_time(); "
            f"import {module}; print(time.process_time() - start)"
        )
        report(f"Loading {module}", float(subprocess.check_output([sys.executable, "-c", program])))


if __name__ == "__main__":
    generator = np.random.default_rng(fresh_seed())
    with threadpool_limits(1):
        bootstrapped_agreement(generator)
        permutation_tests(generator)
    loading_times()
