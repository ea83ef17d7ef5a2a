"""Each predictor on a typical patient, beside the plain way of doing the same. Give the folder of the test data."""

import sys
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.tools import (
    fresh_seed,
    measured,
    minutes_since_start,
    report,
    scratch_folder,
    seconds_of,
    timed,
    typical_patient,
)
from pipeline.periods import split
from pipeline.predictors import PREDICTORS, cnn, networks, svm
from pipeline.recordings.folders import read_patient
from pipeline.settings import Settings
from pipeline.training import train
from tests.reference import search as plain

SAMPLED_FITS = 20
"""The plain SVM search would take too long, so its time is estimated from this many fits."""
WINDOW_SAMPLES = 1280
CHANNELS = 19


def searches(patient, rng):
    """Time the search of the logistic regression and of the SVM, each beside plain scikit-learn."""
    settings = Settings()
    seizures, rows = split(patient.timeline, settings)
    features = patient.features(rows=slice(rows))
    window_minutes, onset_minutes = minutes_since_start(patient.timeline, seizures, rows)
    print(f"{patient.timeline.hours_of(rows):.0f} training hours, {features.shape[1]} features")

    ours, run = timed(train, patient, repeats=3)
    plain_search = partial(plain.search, impute=False)
    theirs, scores = timed(plain_search, features, window_minutes, onset_minutes, settings.sop_grid, settings.k_grid)
    report("Logistic", ours, theirs, "a pipeline refitted at each point")
    print(f"  Chosen: {run.chosen.sop_minutes, run.chosen.k} and {max(scores, key=scores.get)}")

    ours = seconds_of(partial(train, patient, predictor="svm"))
    theirs = plain_svm_seconds(features, window_minutes, onset_minutes, settings, rng)
    report("SVM", ours, theirs, f"the nested loop (from {SAMPLED_FITS} fits)")


def plain_svm_seconds(features, window_minutes, onset_minutes, settings, rng):
    """Estimate the time of fitting every member of the ensemble, in every fold, at every point of the grid."""
    grid = list(product(settings.sop_grid, settings.k_grid, settings.c_grid))
    after_first_seizure = window_minutes > onset_minutes[0] + 30

    def fit_and_predict(inputs, labels, k, c):
        predict = plain.svm_member(inputs, labels, k, c, 0, prepare=False)
        predict(features[~after_first_seizure])

    times = []
    for position in rng.choice(len(grid), SAMPLED_FITS):
        sop, k, c = grid[position]
        labels = plain.labels(window_minutes, onset_minutes, sop)
        trained_on = after_first_seizure & (labels >= 0)
        times.append(seconds_of(fit_and_predict, features[trained_on], labels[trained_on], k, c))
    folds = len(onset_minutes)
    return np.mean(times) * len(grid) * folds * svm.MEMBERS


def network_rates(rng):
    """Print how many windows a second each network trains on and predicts."""
    windows = rng.normal(size=(cnn.BATCH, WINDOW_SAMPLES, CHANNELS)).astype(np.float32)
    labels = np.ones(cnn.BATCH, np.float32)
    for architecture, repeats in (("compact", 100), ("published", 5)):
        network = networks.build(architecture, WINDOW_SAMPLES, CHANNELS, 256, 0)
        # The first calls compile.
        network.train_on_batch(windows, labels)
        network.predict_on_batch(windows)
        trains = cnn.BATCH / seconds_of(network.train_on_batch, windows, labels, repeats=repeats)
        predicts = cnn.BATCH / seconds_of(network.predict_on_batch, windows, repeats=repeats)
        print(f"{architecture} network, windows a second: trains {trains:.0f}, predicts {predicts:.0f}")


def main(scratch):
    data = Path(sys.argv[1])
    seed = fresh_seed()
    home = scratch / "home"
    typical_patient(seed).write_edf(scratch / "typical")
    patient = read_patient(scratch / "typical").store(scratch / "stored")
    searches(patient, np.random.default_rng(seed))
    network_rates(np.random.default_rng(seed))
    measured(home, "import_patient", scratch / "typical")
    for model in PREDICTORS:
        cost = measured(home, "train", "typical", "--model", model)
        print(f"train --model {model}: {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")
    cost = measured(scratch / "new", "import_output", data / "pinto2023")
    print(f"import_output of 40 patients: {cost.seconds:.1f} s")


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder)
