"""The segment classifiers beside their papers: `python -m benchmarks.segments DATA [speed] [best] [papers]`.

`python -m benchmarks.segments explainers` times KernelSHAP and LIME, and needs no data.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import shap

from analysis.classification import classify, score_segments
from benchmarks.tools import cpu_seconds, measured, report, scratch_folder, timed
from explanations.methods.segment_evidence import FoldExplainer
from pipeline.features.catalogue import PUBLISHED
from pipeline.segments.fitting import Problem
from pipeline.segments.reading import read_segments
from pipeline.segments.settings import SegmentSettings
from tests.builders import rhythms

SPLITS = ("shuffled", "grouped")


def scored(segments, model, **options):
    """Classify without explaining, print the accuracy, and return the seconds that it took."""
    settings = SegmentSettings(model, explain=False, **options)
    seconds, run = timed(classify, segments, settings)
    score = score_segments(run)
    spread = "" if score.accuracy_sd is None else f" ± {score.accuracy_sd:.4f}"
    print(
        f"{segments.layout}, {model}, {settings.variant}: {score.accuracy:.4f}{spread} in {seconds:.1f} s",
        flush=True,
    )
    return seconds


def feature_table(path, rows, seed=0):
    """Write a table of invented values under EpilepsyNet's 52 column names, and return its path."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(4, rows, p=[0.48, 0.15, 0.28, 0.09])
    values = rng.normal(size=(rows, len(PUBLISHED))) + rng.normal(0, 0.4, (4, len(PUBLISHED)))[labels]
    frame = pd.DataFrame(values, columns=list(PUBLISHED))
    frame.assign(Multi_Class_Label=labels, Seizure_Type_Label=labels // 2).to_csv(path, index=False)
    return path


def speed(bonn, beed):
    """Time one training fold with its predictions, from the signals on, and the classifying of a large table."""
    paper = {"task": "binary", "split": "shuffled", "holdout": True}
    report("best on Bonn", scored(bonn, "best", **paper), scored(bonn, "conv1d-lstm", **paper), "Conv1D+LSTM")
    with scratch_folder() as scratch:
        large = feature_table(scratch / "large.csv", 289_010)
        seconds, megabytes = measured(scratch, "classify", large, "--model", "xgboost")
        print(f"289,010 × 52 with XGBoost: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)


def first_fold(segments, settings):
    """Return the first fold's fitted model, and one of the rows that it held out."""
    problem = Problem(segments, settings)
    return problem.fit(np.flatnonzero(problem.fold)), int(np.flatnonzero(problem.fold == 0)[0])


def time_explainers(what, fitted, row):
    """Report the CPU time of KernelSHAP and of LIME for one segment, and return the first."""
    explainer = FoldExplainer(fitted)
    (probabilities,) = fitted.probabilities(fitted.problem.values[[row]])
    shap_seconds = cpu_seconds(explainer.shap_values, row, probabilities)
    report(f"{what}: KernelSHAP of a segment, CPU", shap_seconds)
    report(f"{what}: LIME of a segment, CPU", cpu_seconds(explainer.lime, row, int(probabilities.argmax())))
    return shap_seconds


def explainers():
    """Time KernelSHAP and LIME on invented data, and KernelSHAP beside two direct uses of shap on the same network."""
    time_explainers("best, 8 channels", *first_fold(rhythms(channels=8), SegmentSettings("best")))

    with scratch_folder() as scratch:
        table = read_segments(feature_table(scratch / "small.csv", 3000))
    fitted, row = first_fold(table, SegmentSettings("epilepsynet", epochs=5))
    ours = time_explainers("EpilepsyNet", fitted, row)
    explainer = FoldExplainer(fitted)
    background = explainer.parts.values(explainer.background)
    (segment,) = explainer.parts.values([row])
    for peer, predict in (
        ("shap alone, with the same prediction function", explainer.parts.predict),
        ("shap alone, through Keras's predict", partial(fitted.estimator.network.predict, verbose=0)),
    ):
        direct = shap.KernelExplainer(predict, background)
        theirs = cpu_seconds(partial(direct.shap_values, nsamples=500, l1_reg=False), segment)
        report("EpilepsyNet: KernelSHAP of a segment, CPU", ours, theirs, peer)


def best(bonn, beed):
    """Score our best classifier on both data sets, with both splits."""
    for split in SPLITS:
        scored(bonn, "best", task="binary", split=split)
        scored(beed, "best", split=split)
    scored(bonn, "best")


def papers(bonn, beed):
    """Score each paper's classifier on that paper's data."""
    for split in SPLITS:
        scored(beed, "stacking", split=split)
        scored(bonn, "epilepsynet", task="binary", split=split, holdout=True)
    scored(bonn, "conv1d-lstm", task="binary", holdout=True)


def main(arguments):
    if arguments == ["explainers"]:
        explainers()
        return
    folder, *chosen = arguments
    data = [read_segments(Path(folder, "segments", name)) for name in ("bonn_eeg_dataset.zip", "BEED_Data.csv")]
    for part in (speed, best, papers):
        if not chosen or part.__name__ in chosen:
            part(*data)


if __name__ == "__main__":
    main(sys.argv[1:])
