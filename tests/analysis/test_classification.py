"""Classifying segments: the models, the folds, the scores and the explanations."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from analysis.classification import classify, score_segments
from analysis.conjectures import Plan
from analysis.conjectures import segments as conjectures
from explanations.kinds import KINDS
from pipeline.errors import InputError
from pipeline.segments.fitting import Problem
from pipeline.segments.folds import Splitter
from pipeline.segments.reading import read_segments
from pipeline.segments.run import SegmentRun
from pipeline.segments.settings import CLASSIFIERS, PAPER_GRID, SegmentSettings, crossed
from tests.builders import rhythms, segment_table


@pytest.fixture(scope="module")
def table_file(tmp_path_factory):
    return segment_table(tmp_path_factory.mktemp("segments") / "table.csv")


@pytest.fixture(scope="module")
def table(table_file):
    return read_segments(table_file)


def scored(segments, model="xgboost", **options):
    return score_segments(classify(segments, SegmentSettings(model, explain=False, **options)))


@pytest.mark.parametrize("model", CLASSIFIERS)
def test_every_model_finds_a_planted_rhythm(model):
    epochs = {"dnn": 30, "dnn-dropout": 60}.get(model, 15)
    assert scored(rhythms(600), model, holdout=True, epochs=epochs)["accuracy"] > 0.9


def test_a_shuffled_split_learns_the_patient_and_says_that_it_leaks(table_file):
    by_patient = read_segments(table_file, label="odd label")
    shuffled, grouped = (scored(by_patient, split=split, selection="none") for split in ("shuffled", "grouped"))
    assert shuffled["accuracy"] > 0.95
    assert shuffled["leaks"] is True
    assert grouped["accuracy"] < 0.6
    assert grouped["leaks"] is False


@pytest.mark.parametrize(
    "options",
    [
        {"selection": "forest", "sampling": "smote"},
        {"selection": "pca", "scaling": "standard", "sampling": "under"},
        {"selection": "chi2", "scaling": "minmax", "sampling": "over"},
        {"model": "best", "sampling": "smote"},
    ],
)
def test_nothing_of_a_test_fold_reaches_its_model(table, options):
    settings = SegmentSettings(**{"model": "knn", "holdout": True, "explain": False} | options)
    table = replace(table, features=np.where(np.arange(len(table))[:, None] % 7, table.features, np.nan))
    first = classify(table, settings)
    spoiled = table.features.copy()
    spoiled[first.rows[10:]] = 1e4
    second = classify(replace(table, features=spoiled), settings)
    np.testing.assert_allclose(first.probabilities[:10], second.probabilities[:10], atol=1e-5)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 11)), min_size=1, max_size=80), st.integers(2, 6))
def test_groups_stay_whole_and_blocks_contiguous(rows, folds):
    labels, groups = np.array(rows).T
    fold = Splitter(labels, groups, False, 0).assign(folds)
    assert all(len(set(fold[groups == group])) == 1 for group in groups)
    assert set(fold) == set(range(min(folds, len(set(groups)))))
    blocks = Splitter(labels, None, False, 0).assign(folds)
    assert all((np.diff(blocks[labels == label]) >= 0).all() for label in labels)


def test_scores_match_scikit_learn_and_survive_storing(table, tmp_path):
    three = replace(table, classes=["a", "b", "c"], labels=table.labels + (table.features[:, 0] > 0.5) * table.labels)
    classify(three, SegmentSettings("knn", snr=(40, -20), explain=False)).save(tmp_path / "run")
    run = SegmentRun.open(tmp_path / "run", three)
    score = score_segments(run)
    calls = run.probabilities.argmax(axis=1)
    assert score["confusion"] == metrics.confusion_matrix(run.labels, calls).tolist()
    assert score["macro_f1"] == pytest.approx(metrics.f1_score(run.labels, calls, average="macro"))
    ours = [[by_class[name] for by_class in score["classes"]] for name in ("precision", "recall", "f1", "segments")]
    np.testing.assert_allclose(ours, metrics.precision_recall_fscore_support(run.labels, calls))
    folds = [
        metrics.roc_auc_score(run.labels[run.fold == n], run.probabilities[run.fold == n], multi_class="ovr")
        for n in range(5)
    ]
    assert score["auc"] == pytest.approx(np.mean(folds))
    assert [noisy["accuracy"] for noisy in score["noise"]] == [
        pytest.approx(score["accuracy"], abs=0.02),
        pytest.approx(0.45, abs=0.15),
    ]


def test_a_class_that_is_never_called_has_no_precision(table):
    run = classify(table, SegmentSettings("knn", holdout=True, explain=False))
    always_the_first = np.tile([1.0, 0.0], (len(run.labels), 1))
    score = score_segments(replace(run, probabilities=always_the_first))
    never_called = score.classes[1]
    assert never_called.precision is None
    assert never_called.recall == 0
    assert never_called.f1 == 0
    assert score.balanced_accuracy == 0.5
    assert score.auc == 0.5


def test_the_grid_and_what_is_refused_before_it_starts(table):
    assert len(crossed({}, PAPER_GRID)) == 9 * 2 * (1 + 2 * 6)
    large = replace(table, features=np.zeros((289_010, 5), np.float32), labels=np.arange(289_010) % 2, groups=None)
    with pytest.raises(InputError, match=r"cannot scale to 289,010 segments.*xgboost"):
        Problem(large, SegmentSettings("svc"))
    with pytest.raises(InputError, match="only one patient"):
        Problem(replace(table, labels=(table.groups == 0).astype(int)), SegmentSettings())


@pytest.mark.parametrize(
    ("model", "classes"),
    [(m, n) for m in ("rf", "xgboost", "lightgbm", "catboost") for n in (2, 3)] + [("epilepsynet", 3), ("knn", 2)],
)
def test_explanations_add_up_and_name_the_planted_feature(table, model, classes):
    if classes == 3:
        table = replace(
            table, classes=[*table.classes, "rare"], labels=np.where(np.arange(len(table)) % 30, table.labels, 2)
        )
    run = classify(table, SegmentSettings(model, holdout=True, epochs=40))
    swarm = KINDS["segment_shap"].explain_segments(run)
    assert (swarm.columns[0], swarm.additivity_error < 1e-4) == ("sample_entropy", True)
    assert np.corrcoef(swarm.values[:, 0], swarm.feature_values[:, 0])[0, 1] < -0.8
    at = next(str(case["row"] + 1) for case in run.explained if (case["label"], case["called"]) == ("Typical", 1))
    lime = KINDS["segment_lime"].explain_segments(run, at)
    assert lime.columns[lime.surrogate.weights.argmax()] == "sample_entropy"


@pytest.mark.parametrize(("channels", "planted"), [(1, "theta_activity"), (3, "C2__whole_signal")])
def test_a_model_of_signals_is_explained_by_band_or_channel(channels, planted):
    run = classify(rhythms(channels=channels), SegmentSettings(folds=3, rows=(2, 50, 120)))
    assert KINDS["segment_shap"].explain_segments(run).columns[0] == planted
    for at in ("2", "50", "120"):
        lime = KINDS["segment_lime"].explain_segments(run, at)
        assert (lime.columns[lime.surrogate.weights.argmax()], lime.title[:25]) == (
            planted,
            f"Segment {at} is “seizure”, and"[:25],
        )


def test_classifying_again_gives_the_same_explanations(table):
    settings = SegmentSettings("knn", holdout=True)
    assert classify(table, settings).explained == classify(table, settings).explained


@pytest.mark.parametrize(
    ("options", "split", "verdict"),
    [
        ({"only": "entropy"}, "grouped", "supported"),
        ({"without": "entropy"}, "grouped", "supported"),
        ({"without": "delta, fractal"}, "grouped", "refuted"),
        ({"only": "time"}, "grouped", "refuted"),
        ({"only": "entropy"}, "shuffled", "inconclusive"),
    ],
)
def test_conjectures_about_planted_features(table, options, split, verdict):
    run = classify(table, SegmentSettings("xgboost", split=split, selection="none", explain=False))
    finding, (retrain,) = conjectures.test(run, Plan("features", **options))
    assert finding.judged()["verdict"] == verdict
    assert retrain.fold.tolist() == run.fold.tolist()


def test_best_beats_the_simple_baseline_on_bonn(real_data):
    bonn = read_segments(real_data / "segments" / "bonn_eeg_dataset.zip")
    assert scored(bonn, "best", holdout=True)["accuracy"] > 0.808


def test_a_model_behind_pca_is_explained_by_the_original_features(table):
    run = classify(table, SegmentSettings("knn", selection="pca", keep=100, holdout=True))
    assert KINDS["segment_shap"].explain_segments(run).columns[0] == "sample_entropy"
    with pytest.raises(InputError, match="Every feature is constant"):
        classify(replace(table, features=0 * table.features))
