"""The sweep's features from EEG to verdicts."""

import re
import shutil
from functools import partial
from itertools import product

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
from benchmarks.tools import minutes_since_start, simulated_hours, write_hours
from explanations.data import to_json
from explanations.methods.attribution import overall
from explanations.overview import time_plot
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

_RUN_FIGURES = ("folded", "thresholds", "head_map", "coefficients", "shap_totals", "ice", "scatter")
_MOMENT_FIGURES = ("drivers", "waterfall", "lime", "what_if")


def recordings(bench):
    """Time raw EEG, of which there are usually 3 h of 19 channels."""
    mne.set_log_level("error")
    signals = simulated_hours(bench.seed, 1)
    for warm_up in (ours_from_disk, theirs_from_disk):  # Both compile, and start their workers.
        warm_up(write_hours(bench.folder / "warm", signals, 1, one_file=True))
    folder = write_hours(bench.folder / "eeg", signals, 3 * bench.scale, one_file=False)
    first_file = folder / "000.edf"
    bench.row(
        "Inspect a file",
        library=partial(describe, first_file),
        command=bench.command("inspect", first_file),
        peer=partial(mne.io.read_raw_edf, first_file),
        peer_name="MNE",
    )
    bench.row(
        "Import EDF",
        library=partial(ours_from_disk, folder),
        command=bench.command("import_patient", folder),
        page=bench.submit("import/", {"folder": folder}, until=">eeg</a>"),
        peer=partial(theirs_from_disk, folder),
        peer_name="mne-features",
        peer_is_slow=True,
    )
    bench.row(
        "A patient, and a page of EEG",
        page=bench.page(
            "patients/1/", "patients/1/timeline.json", "patients/1/eeg/page.json?start=2001-01-01T00:30&seconds=10"
        ),
    )


def predictors(bench):
    """Time a predictor from the import to a verdict, usually on 73 h of 118 features."""
    folder = _write_patient(bench)
    patient = _import_features(bench, folder)
    run = train(patient)
    _training(bench, patient)
    _explanations(bench, run)
    _conjectures(bench, run, patient)
    _imported_output(bench, run)
    bench.row("The cohort's scores", command=bench.command("scores"), page=bench.page(""))
    shutil.rmtree(folder)


def _write_patient(bench):
    """Write a patient's table of random features, of which one rises in the hour before each seizure."""
    onset_hours = [hours * bench.scale for hours in (6, 12, 18, 36, 54, 72)]
    times = timeline(onset_hours[-1] + 1).times
    names = [f"{channel}__{feature.name}" for channel, feature in product(("T7", "O1"), catalogue())]
    frame = pd.DataFrame(bench.rng.standard_normal((len(times), len(names)), np.float32), columns=names)
    for onset in onset_hours:
        preictal = (times > at(onset - 1)) & (times <= at(onset))
        frame.loc[preictal, "T7__power_gamma1"] += 2
    return table_patient(bench.folder / "table", frame.assign(time=times), onset_hours)


def _import_features(bench, folder):
    """Time the import, and return the patient that the library stored."""
    stored = []
    bench.row(
        "Import features",
        library=lambda: stored.append(read_patient(folder).store(bench.folder / "stored")),
        command=bench.command("import_patient", folder),
        page=bench.submit("import/", {"folder": folder}, until=">table</a>"),
    )
    return stored[0]


def _training(bench, patient):
    settings = Settings()
    seizures, rows = split(patient.timeline, settings)
    window_minutes, onset_minutes = minutes_since_start(patient.timeline, seizures, rows)
    patient_page = re.search(r'"/(patients/\d+/)">table<', bench.html("import/"))[1]

    def theirs():
        features = patient.features(rows=slice(rows))
        plain.search(features, window_minutes, onset_minutes, settings.sop_grid, settings.k_grid, impute=False)

    bench.row(
        "Train logistic",
        library=lambda: score_run(train(patient)),
        command=bench.command("train", "table"),
        page=bench.submit(patient_page, {"model": "logistic"}, until="/runs/1/"),
        peer=theirs,
        peer_name="scikit-learn",
        peer_is_slow=True,
    )


def _explanations(bench, run):
    explain = partial(bench.command, "explain", 1, "--out", bench.folder / "out")
    model = run.model

    def their_shap():
        linear_model = (model.weights[0], model.intercepts[0])
        background = np.zeros((1, len(model.features)))
        shap.LinearExplainer(linear_model, background).shap_values(model.statistics.standardise(run.inputs[:1000]))

    bench.row(
        "Time plot",
        library=lambda: to_json(time_plot.explain(run)),
        command=explain("--kind", "time_plot"),
        page=bench.page("runs/1/", "runs/1/time-plot.json"),
    )
    bench.row(
        "SHAP",
        library=partial(overall, run),
        command=explain("--kind", "shap"),
        page=bench.page("runs/1/shap.svg"),
        peer=their_shap,
        peer_name="shap",
    )
    run_figures = [f"runs/1/{kind}.svg" for kind in _RUN_FIGURES]
    bench.row("All of a run's figures", command=explain(), page=bench.page(*run_figures))
    moment_figures = [f"runs/1/{kind}.svg" for kind in _MOMENT_FIGURES]
    bench.row("A moment's figures", page=bench.page("runs/1/moment/", *moment_figures))


def _conjectures(bench, run, patient):
    for test in ("muscle", "drift"):
        conjecture_id = bench.command_on_server("conjecture", 1, "--test", test, "--register")["conjecture"]
        bench.row(
            f"Conjecture: {test}",
            library=partial(Plan(test).apply, Material(run, patient)),
            command=bench.command("conjecture", 1, "--test", test),
            page=bench.submit(f"studies/1/conjectures/{conjecture_id}/", {}, until="(exploratory)"),
        )


def _imported_output(bench, run):
    cohort = bench.folder / "theirs"
    write_output(run, cohort / "other")
    bench.row(
        "Import and score output",
        library=lambda: [score_run(output) for output in read_outputs(cohort, 30).values()],
        command=bench.command("import_output", cohort, "--sop", 30),
    )


def segments(bench):
    """Time a classifier of a table, which usually has 5,000 rows of 50 features."""
    path = feature_table(bench.folder / "rows.csv", 5000 * bench.scale, bench.seed)
    settings = SegmentSettings("xgboost", explain=False)

    def theirs():
        table = pd.read_csv(path)
        selection = SelectFromModel(RandomForestClassifier(n_jobs=-1), max_features=23, threshold=0)
        steps = make_pipeline(SimpleImputer(strategy="median"), RobustScaler(), selection, XGBClassifier())
        cross_val_predict(steps, table.iloc[:, :50], table["Multi_Class_Label"], method="predict_proba")

    add_segments = bench.submit("segments/", {"path": path}, until="Ready to classify")
    add_segments()
    bench.row(
        "Classify with XGBoost",
        library=lambda: classify(read_segments(path), settings),
        command=bench.command("classify", path, "--model", "xgboost"),
        page=bench.submit("segments/1/", {"model": "xgboost"}, until=">XGBoost</a>"),
        peer=theirs,
        peer_name="scikit-learn",
        peer_is_slow=True,
    )


PARTS = (recordings, predictors, segments)
