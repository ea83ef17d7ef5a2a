"""Statistics that the pipeline computes itself, for speed, equal those of the libraries."""

import numpy as np
import pytest
from scipy import stats
from sklearn.feature_selection import f_classif
from sklearn.metrics import recall_score
from sklearn.utils.class_weight import compute_sample_weight
from statsmodels.regression.linear_model import burg as statsmodels_burg
from statsmodels.tsa.stattools import acf

from pipeline.periods import Phase
from pipeline.predictors.protocol import TrainingData
from pipeline.predictors.search import balanced_weights, window_score
from pipeline.predictors.selection import Ranker
from pipeline.segments.descriptors import ORDER, burg, distribution
from pipeline.segments.folds import autocorrelations
from pipeline.settings import Settings
from tests.builders import noise


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def traces():
    signals = np.array([noise(2, seed) for seed in range(3)])
    return signals - signals.mean(axis=1, keepdims=True)


@pytest.mark.parametrize("phases", [list(Phase), [Phase.INTERICTAL, Phase.EXCLUDED], [Phase.PREICTAL]])
def test_the_window_score_is_the_geometric_mean_of_the_recalls(rng, phases):
    phase = rng.choice(phases, 500)
    calls_by_model = rng.random((4, 500)) < 0.4
    scored = phase != Phase.EXCLUDED
    truth = phase[scored] == Phase.PREICTAL
    recalls = [recall_score(truth, calls[scored], labels=np.unique(truth), average=None) for calls in calls_by_model]
    assert window_score(calls_by_model, phase) == pytest.approx(stats.gmean(recalls, axis=1))


def test_balanced_weights_are_those_of_scikit_learn(rng):
    preictal = rng.random(300) < 0.1
    assert balanced_weights(preictal) == pytest.approx(compute_sample_weight("balanced", preictal))


@pytest.mark.parametrize("held_out", [None, 0, 1])
def test_features_are_ranked_by_their_anova_f(table_patient, rng, held_out):
    phase = rng.choice(list(Phase), len(table_patient.timeline.times)).astype(np.int8)
    stretches = [slice(0, 1000), slice(2000, 4000)]
    data = TrainingData(table_patient, table_patient.columns, {30: phase}, stretches, Settings())
    rows = phase != Phase.EXCLUDED
    if held_out is not None:
        rows[stretches[held_out]] = False
    f_values, _ = f_classif(data.values[rows].astype(np.float64), phase[rows])
    assert Ranker(data).rank(30, held_out).best.tolist() == np.argsort(-f_values).tolist()


def test_the_autoregressive_model_is_that_of_statsmodels(traces):
    _, _, coefficients, _ = burg(traces)
    expected = [statsmodels_burg(trace, ORDER)[0] for trace in traces]
    np.testing.assert_allclose(coefficients, expected, atol=1e-6)


def test_the_moments_of_a_trace_are_those_of_scipy(traces):
    _, skewness, log_kurtosis, *_ = distribution(traces.astype(np.float32)).T
    assert skewness == pytest.approx(stats.skew(traces, axis=1), abs=1e-4)
    assert np.exp(log_kurtosis) == pytest.approx(stats.kurtosis(traces, axis=1, fisher=False), abs=1e-4)


def test_the_autocorrelation_of_rows_is_that_of_statsmodels(traces):
    expected = [acf(trace, nlags=1)[1] for trace in traces]
    assert autocorrelations(traces.T.astype(np.float32)) == pytest.approx(expected, abs=1e-6)
