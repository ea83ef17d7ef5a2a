"""This benchmark times the numerical routines of the pipeline against the libraries that the tests check them by.

All times are CPU time on one thread.
"""

from types import SimpleNamespace

import numpy as np
from scipy import stats
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score
from sklearn.svm import LinearSVC
from statsmodels.regression.linear_model import burg as statsmodels_burg
from statsmodels.tsa.stattools import acf
from threadpoolctl import threadpool_limits

from benchmarks.tools import cpu_seconds, fresh_seed, report
from pipeline.predictors.search import balanced_sample, balanced_weights, window_score
from pipeline.predictors.selection import Ranker
from pipeline.predictors.solver import resized, signed_rows, solve
from pipeline.segments.descriptors import ORDER, burg, distribution
from pipeline.segments.folds import autocorrelations

SEIZURES = 3
WINDOWS_PER_SEIZURE = 5000
WINDOWS = SEIZURES * WINDOWS_PER_SEIZURE
WINDOWS_PER_MINUTE = 12
FEATURES = 300
SOPS = (30, 40, 50, 60)
FEATURE_COUNTS = (3, 5, 7, 10, 15, 20, 30)
COSTS = [2.0**power for power in range(-10, 9, 2)]


def compare(what, ours, theirs, library):
    report(what, cpu_seconds(ours), cpu_seconds(theirs), library)


def phases_for(sop):
    """Return 1 for the windows of the last `sop` minutes before each seizure, and 0 for the rest."""
    windows_to_seizure = WINDOWS_PER_SEIZURE - np.arange(WINDOWS) % WINDOWS_PER_SEIZURE
    return (windows_to_seizure <= sop * WINDOWS_PER_MINUTE).astype(np.int8)


def scoring(rng):
    phases = phases_for(30)
    calls_by_model = rng.random((len(FEATURE_COUNTS) * len(COSTS), WINDOWS)) < 0.4
    compare(
        "Scoring the windows of a grid of models",
        lambda: window_score(calls_by_model, phases),
        lambda: [recall_score(phases == 1, calls, average=None) for calls in calls_by_model],
        "scikit-learn",
    )


def ranking(rng):
    values = np.asfortranarray(rng.normal(size=(WINDOWS, FEATURES)).astype(np.float32))
    phases = {sop: phases_for(sop) for sop in SOPS}
    stretches = [slice(start, start + WINDOWS_PER_SEIZURE) for start in range(0, WINDOWS, WINDOWS_PER_SEIZURE)]
    seizure_of_window = np.arange(WINDOWS) // WINDOWS_PER_SEIZURE
    searches = [(sop, held_out) for sop in SOPS for held_out in range(SEIZURES)]

    def ours():
        ranker = Ranker(SimpleNamespace(values=values, stretches=stretches, phases=phases))
        for sop, held_out in searches:
            ranker.rank(sop, held_out)

    def theirs():
        for sop, held_out in searches:
            rows = seizure_of_window != held_out
            f_classif(values[rows], phases[sop][rows])

    compare("Ranking features for every period and fold", ours, theirs, "scikit-learn")


def solvers(rng):
    phases = phases_for(30)
    preictal = phases == 1
    values = rng.normal(size=(WINDOWS, max(FEATURE_COUNTS))) + 0.2 * preictal[:, None]
    sample = balanced_sample(phases, 0, 0)

    def our_logistic():
        rows = signed_rows(values, preictal)
        costs = balanced_weights(preictal)
        weights = np.zeros(1)
        for count in FEATURE_COUNTS:
            weights = solve(rows[:, : count + 1], costs, resized(weights, count), hinge=False)

    def their_logistic():
        for count in FEATURE_COUNTS:
            LogisticRegression(class_weight="balanced").fit(values[:, :count], preictal)

    def our_svm():
        rows = signed_rows(values[sample], preictal[sample])
        weights = np.zeros(1)
        for count in FEATURE_COUNTS:
            for cost in COSTS:
                weights = solve(rows[:, : count + 1], cost, resized(weights, count), hinge=True)

    def their_svm():
        for count in FEATURE_COUNTS:
            for cost in COSTS:
                LinearSVC(C=cost).fit(values[sample, :count], preictal[sample])

    compare("Fitting a grid of logistic models", our_logistic, their_logistic, "scikit-learn")
    compare("Fitting a grid of SVMs", our_svm, their_svm, "scikit-learn")


def describing_segments(rng):
    traces = rng.normal(size=(368, 178))
    single_precision = traces.astype(np.float32)
    table = np.asfortranarray(rng.normal(size=(5000, FEATURES)).astype(np.float32))
    compare(
        "Autoregressive models",
        lambda: burg(traces),
        lambda: [statsmodels_burg(trace, ORDER) for trace in traces],
        "statsmodels",
    )
    compare(
        "Describing distributions",
        lambda: distribution(single_precision),
        lambda: (stats.skew(single_precision, axis=1), stats.kurtosis(single_precision, axis=1)),
        "SciPy's skewness and kurtosis alone",
    )
    compare(
        "Autocorrelation of a table's columns",
        lambda: autocorrelations(table),
        lambda: [acf(column, nlags=1) for column in table.T],
        "statsmodels",
    )


if __name__ == "__main__":
    generator = np.random.default_rng(fresh_seed())
    with threadpool_limits(1):
        for part in (scoring, ranking, solvers, describing_segments):
            part(generator)
