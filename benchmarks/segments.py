"""The segment classifiers beside their papers: `python -m benchmarks.segments DATA [speed] [best] [papers]`."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import shap

from analysis.classification import classify, score_segments
from benchmarks.tools import measured, report, timed
from explanations.methods.segment_evidence import Witness
from pipeline.features.catalogue import PUBLISHED
from pipeline.segments.fitting import Problem
from pipeline.segments.reading import read_segments
from pipeline.segments.settings import SegmentSettings

SPLITS = ("shuffled", "grouped")


def scored(segments, model, **options):
    settings = SegmentSettings(model, explain=False, **options)
    seconds, run = timed(classify, segments, settings)
    score = score_segments(run)
    spread = "" if score["accuracy_sd"] is None else f" ± {score['accuracy_sd']:.4f}"
    print(
        f"{segments.layout}, {model}, {settings.variant}: {score['accuracy']:.4f}{spread} in {seconds:.1f} s",
        flush=True,
    )
    return seconds


def feature_table(path, rows, seed=0):
    """Invented values under EpilepsyNet's 52 column names."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(4, rows, p=[0.48, 0.15, 0.28, 0.09])
    values = rng.normal(size=(rows, len(PUBLISHED))) + rng.normal(0, 0.4, (4, len(PUBLISHED)))[labels]
    frame = pd.DataFrame(values, columns=list(PUBLISHED))
    frame.assign(Multi_Class_Label=labels, Seizure_Type_Label=labels // 2).to_csv(path, index=False)
    return path


def speed(bonn, beed):
    """Each time is of one training fold and its predictions, from the signals on."""
    paper = {"task": "binary", "split": "shuffled", "holdout": True}
    report("best on Bonn", scored(bonn, "best", **paper), scored(bonn, "conv1d-lstm", **paper), "Conv1D+LSTM")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        problem = Problem(
            read_segments(feature_table(scratch / "small.csv", 3000)), SegmentSettings("epilepsynet", epochs=5)
        )
        fitted = problem.fit(np.flatnonzero(problem.fold))
        witness, rows = Witness(fitted), np.flatnonzero(problem.fold == 0)[:10].tolist()
        usual = shap.KernelExplainer(
            lambda x: fitted.estimator.network.predict(x, verbose=0), witness.parts.values(witness.background)
        )
        ours, _ = timed(lambda: [witness.shap(row, fitted.probabilities(problem.values[[row]])[0]) for row in rows])
        theirs, _ = timed(
            lambda: usual.shap_values(witness.parts.values(rows), nsamples=500, l1_reg=False, silent=True)
        )
        report("KernelSHAP of a row", ours / len(rows), theirs / len(rows), "shap through Keras's predict")
        large = feature_table(scratch / "large.csv", 289_010)
        print(
            "289,010 × 52 with XGBoost: {:.0f} s, {:.0f} MB".format(
                *measured(scratch, "classify", large, "--model", "xgboost")
            ),
            flush=True,
        )


def best(bonn, beed):
    for split in SPLITS:
        scored(bonn, "best", task="binary", split=split)
        scored(beed, "best", split=split)
    scored(bonn, "best")


def papers(bonn, beed):
    for split in SPLITS:
        scored(beed, "stacking", split=split)
        scored(bonn, "epilepsynet", task="binary", split=split, holdout=True)
    scored(bonn, "conv1d-lstm", task="binary", holdout=True)


if __name__ == "__main__":
    data = [read_segments(Path(sys.argv[1], "segments", name)) for name in ("bonn_eeg_dataset.zip", "BEED_Data.csv")]
    for part in (speed, best, papers):
        if part.__name__ in sys.argv or len(sys.argv) == 2:
            part(*data)
