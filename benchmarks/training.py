"""Each predictor on a typical patient, beside the plain way of doing the same. Give the folder of the test data."""

import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.tools import fresh_seed, measured, report, timed, typical_patient
from pipeline.clock import minutes
from pipeline.periods import split
from pipeline.predictors import PREDICTORS, cnn, networks, svm
from pipeline.recordings.folders import read_patient
from pipeline.settings import Settings
from pipeline.training import train
from tests.reference import search as plain

SAMPLED_FITS = 20


def searches(patient, rng):
    settings = Settings()
    seizures, rows = split(patient.timeline, settings)
    x, minute = (
        patient.features(rows=slice(rows)),
        (patient.timeline.times[:rows] - patient.timeline.start) / minutes(1),
    )
    onsets = [(seizure.onset - patient.timeline.start) / minutes(1) for seizure in seizures]
    print(f"{patient.timeline.hours_of(rows):.0f} training hours, {x.shape[1]} features")
    ours, run = timed(train, patient, repeats=3)
    theirs, scores = timed(lambda: plain.search(x, minute, onsets, settings.sop_grid, settings.k_grid, impute=False))
    report("Logistic", ours, theirs, "a pipeline refitted at each point")
    print(f"  Chosen: {run.chosen.sop_minutes, run.chosen.k} and {max(scores, key=scores.get)}")
    ours, _ = timed(lambda: train(patient, predictor="svm"))
    grid, rest = list(product(settings.sop_grid, settings.k_grid, settings.c_grid)), minute > onsets[0] + 30
    seconds = []
    for sop, k, c in (grid[n] for n in rng.choice(len(grid), SAMPLED_FITS)):
        y = plain.labels(minute, onsets, sop)
        own = x[rest & (y >= 0)], y[rest & (y >= 0)]
        seconds.append(timed(lambda own=own, k=k, c=c: plain.svm_member(*own, k, c, 0, prepare=False)(x[~rest]))[0])
    report("SVM", ours, np.mean(seconds) * len(grid) * 3 * svm.MEMBERS, f"the nested loop (from {SAMPLED_FITS} fits)")


def network_rates(rng):
    x, y = rng.normal(size=(cnn.BATCH, 1280, 19)).astype("f4"), np.ones(cnn.BATCH, "f4")
    for architecture, repeats in (("compact", 100), ("published", 5)):
        network = networks.build(architecture, 1280, 19, 256, 0)
        network.train_on_batch(x, y), network.predict_on_batch(x)
        rates = [
            cnn.BATCH / timed(*step, repeats=repeats)[0]
            for step in ((network.train_on_batch, x, y), (network.predict_on_batch, x))
        ]
        print(f"{architecture} network, windows a second: trains {rates[0]:.0f}, predicts {rates[1]:.0f}")


def main(scratch):
    seed, home = fresh_seed(), scratch / "home"
    typical_patient(seed).write_edf(scratch / "typical")
    searches(read_patient(scratch / "typical").store(scratch / "stored"), np.random.default_rng(seed))
    network_rates(np.random.default_rng(seed))
    measured(home, "import_patient", scratch / "typical")
    for model in PREDICTORS:
        print(
            "train --model {}: {:.1f} s, {:.0f} MB".format(model, *measured(home, "train", "typical", "--model", model))
        )
    print(
        "import_output of 40 patients: {:.1f} s".format(
            measured(scratch / "new", "import_output", Path(sys.argv[1], "pinto2023"))[0]
        )
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
