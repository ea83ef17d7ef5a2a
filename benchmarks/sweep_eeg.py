"""The sweep's features from EEG to verdicts."""

import re
import shutil
from functools import partial

import mne
import numpy as np
import pandas as pd
import shap
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.impute import SimpleImputer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import RobustScaler
from xgboost import XGBClassifier

from analysis.classification import classify
from analysis.conjectures import Plan
from analysis.conjectures.material import Material
from analysis.score import score_run
from benchmarks.features import ours_from_disk, theirs_from_disk
from benchmarks.segments import feature_table
from benchmarks.tools import simulated_hours, write_hours
from explanations.data import to_json
from explanations.methods.attribution import overall
from explanations.overview import time_plot
from pipeline.clock import minutes
from pipeline.features.catalogue import catalogue
from pipeline.periods import split
from pipeline.recordings.folders import read_patient
from pipeline.recordings.inspection import describe
from pipeline.recordings.outputs import read_outputs, write_output
from pipeline.segments.reading import read_segments
from pipeline.segments.settings import SegmentSettings
from pipeline.settings import Settings
from pipeline.training import train
from tests.builders import at, table_patient, timeline
from tests.reference import search as plain


def recordings(bench):
    """Usually 3 h of 19 channels."""
    mne.set_log_level("error")
    signals = simulated_hours(bench.seed, 1)
    for warm_up in (ours_from_disk, theirs_from_disk):  # Both compile, and start their workers.
        warm_up(write_hours(bench.folder / "warm", signals, 1, one_file=True))
    folder = write_hours(bench.folder / "eeg", signals, 3 * bench.scale, one_file=False)
    first = folder / "000.edf"
    bench.row(
        "Inspect a file",
        partial(describe, first),
        bench.command("inspect", first),
        None,
        partial(mne.io.read_raw_edf, first),
        "MNE",
    )
    bench.row(
        "Import EDF",
        partial(ours_from_disk, folder),
        bench.command("import_patient", folder),
        bench.submit("import/", {"folder": folder}, until=">eeg</a>"),
        partial(theirs_from_disk, folder),
        "mne-features",
        at_any_size=False,
    )
    bench.row(
        "A patient, and a page of EEG",
        page=bench.page(
            "patients/1/", "patients/1/timeline.json", "patients/1/eeg/page.json?start=2001-01-01T00:30&seconds=10"
        ),
    )


def _patient(bench):
    onsets = [hours * bench.scale for hours in (6, 12, 18, 36, 54, 72)]
    times, names = timeline(onsets[-1] + 1).times, [f"{c}__{f.name}" for c in ("T7", "O1") for f in catalogue()]
    frame = pd.DataFrame(bench.rng.standard_normal((len(times), len(names)), np.float32), columns=names)
    for onset in onsets:
        frame.loc[(times > at(onset - 1)) & (times <= at(onset)), "T7__power_gamma1"] += 2
    return table_patient(bench.folder / "table", frame.assign(time=times), onsets)


def predictors(bench):
    """Usually 73 h of 118 features."""
    folder, settings, stored = _patient(bench), Settings(), []
    bench.row(
        "Import features",
        lambda: stored.append(read_patient(folder).store(bench.folder / "stored")),
        bench.command("import_patient", folder),
        bench.submit("import/", {"folder": folder}, until=">table</a>"),
    )
    (patient,) = stored
    run, (seizures, rows) = train(patient), split(patient.timeline, settings)
    minute = (patient.timeline.times[:rows] - patient.timeline.start) / minutes(1)
    onsets = [(seizure.onset - patient.timeline.start) / minutes(1) for seizure in seizures]
    page = re.search(r'"/(patients/\d+/)">table<', bench.user.get("import/").text)[1]
    bench.row(
        "Train logistic",
        lambda: score_run(train(patient)),
        bench.command("train", "table"),
        bench.submit(page, {"model": "logistic"}, until="/runs/1/"),
        lambda: plain.search(
            patient.features(rows=slice(rows)), minute, onsets, settings.sop_grid, settings.k_grid, impute=False
        ),
        "scikit-learn",
        at_any_size=False,
    )
    explain = ("explain", 1, "--out", bench.folder / "out", "--kind")
    bench.row(
        "Time plot",
        lambda: to_json(time_plot.explain(run)),
        bench.command(*explain, "time_plot"),
        bench.page("runs/1/", "runs/1/time-plot.json"),
    )
    model = run.model

    def theirs():
        line, background = (model.weights[0], model.intercepts[0]), np.zeros((1, len(model.features)))
        shap.LinearExplainer(line, background).shap_values(model.statistics.standardise(run.inputs[:1000]))

    bench.row(
        "SHAP", partial(overall, run), bench.command(*explain, "shap"), bench.page("runs/1/shap.svg"), theirs, "shap"
    )
    figures = [
        f"runs/1/{kind}.svg"
        for kind in ("folded", "thresholds", "head_map", "coefficients", "shap_totals", "ice", "scatter")
    ]
    bench.row("All of a run's figures", None, bench.command(*explain[:-1]), bench.page(*figures))
    bench.row(
        "A moment's figures",
        page=bench.page("runs/1/moment/", *(f"runs/1/{k}.svg" for k in ("drivers", "waterfall", "lime", "what_if"))),
    )
    for test in ("muscle", "drift"):
        raised = bench.ask("conjecture", 1, "--test", test, "--register", served=True)["conjecture"]
        bench.row(
            f"Conjecture: {test}",
            partial(Plan(test).apply, Material(run, patient)),
            bench.command("conjecture", 1, "--test", test),
            bench.submit(f"studies/1/conjectures/{raised}/", {}, until="(exploratory)"),
        )
    write_output(run, bench.folder / "theirs" / "other")
    bench.row(
        "Import and score output",
        lambda: [score_run(each) for each in read_outputs(bench.folder / "theirs", 30).values()],
        bench.command("import_output", bench.folder / "theirs", "--sop", 30),
    )
    bench.row("The cohort's scores", None, bench.command("scores"), bench.page(""))
    shutil.rmtree(folder)


def segments(bench):
    """Usually 5,000 rows of 50 features."""
    path, settings = (
        feature_table(bench.folder / "rows.csv", 5000 * bench.scale, bench.seed),
        SegmentSettings("xgboost", explain=False),
    )

    def theirs():
        table, forest = (
            pd.read_csv(path),
            SelectFromModel(RandomForestClassifier(n_jobs=-1), max_features=23, threshold=0),
        )
        steps = make_pipeline(SimpleImputer(strategy="median"), RobustScaler(), forest, XGBClassifier())
        cross_val_predict(steps, table.iloc[:, :50], table["Multi_Class_Label"], method="predict_proba")

    bench.submit("segments/", {"path": path}, until="Ready to classify")()
    bench.row(
        "Classify with XGBoost",
        lambda: classify(read_segments(path), settings),
        bench.command("classify", path, "--model", "xgboost"),
        bench.submit("segments/1/", {"model": "xgboost"}, until=">XGBoost</a>"),
        theirs,
        "scikit-learn",
        at_any_size=False,
    )


PARTS = recordings, predictors, segments
