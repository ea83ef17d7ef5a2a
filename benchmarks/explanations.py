"""Explanations of a typical patient, through the library, the command and the browser.

`python -m benchmarks.explanations methods` instead gives the CPU times of SHAP and LIME, on a smaller patient.
"""

import sys
import time
from functools import partial

import numpy as np
import shap
from sklearn.inspection import partial_dependence

from benchmarks.tools import (
    browser_page,
    cpu_seconds,
    fresh_seed,
    measured,
    report,
    scratch_folder,
    seconds_of,
    serving,
    timed,
    typical_patient,
    wait_for_chart,
)
from explanations.features import ice
from explanations.methods import attribution, moments
from explanations.methods.inputs import rows_with_features, sample
from explanations.moments import lime, patches, what_if
from pipeline.clock import minutes
from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.run import Run
from pipeline.settings import Settings
from pipeline.training import train
from tests.reference.stepwise import as_logistic, stepwise

SAMPLED_WINDOWS = 2


def counterfactuals(name, run):
    """Time the counterfactuals of half an hour, beside the paper's stepwise search of a few of its windows."""
    model = run.model
    end = moments.propose(run)[0].end
    rows = rows_with_features(run, moments.Moment(end - minutes(30), end).rows(run))
    predict = as_logistic(model).predict if name == "logistic" else model.calls_preictal
    ours = seconds_of(what_if.top_shifts, run, rows, repeats=9)
    windows = run.inputs[sample(rows, SAMPLED_WINDOWS)].astype(float)
    per_window = np.mean([seconds_of(stepwise, predict, window, model.statistics) for window in windows])
    what = f"{name}, {len(model.features)} features: counterfactuals of 30 min"
    report(what, ours, per_window * len(rows), f"stepwise (from {SAMPLED_WINDOWS} windows)")


def dependence(name, run):
    """Time the ICE curves of a linear model, beside scikit-learn's on the same windows and grids."""
    model = run.model
    ours, curves = timed(ice.explain, run, repeats=9)
    windows = run.inputs[sample(rows_with_features(run), ice.WINDOWS)].astype(float)
    grids = {model.features.index(feature.column): feature.grid for feature in curves.features}
    plain = as_logistic(model)
    response = "auto" if name == "logistic" else "decision_function"

    def with_scikit_learn():
        for position in grids:
            partial_dependence(plain, windows, [position], custom_values=grids, kind="both", response_method=response)

    theirs = seconds_of(with_scikit_learn)
    report(f"{name}, {len(model.features)} features: ICE and PDP", ours, theirs, "scikit-learn")


def shap_beside_library(name, run):
    """Time our SHAP values of a linear model or an ensemble, beside shap's with the same background and orders."""
    model = run.model
    windows = model.statistics.fill_missing(run.inputs[sample(rows_with_features(run), attribution.WINDOWS)])
    background = model.statistics.mean[None]
    if name == "logistic":
        explainer = shap.LinearExplainer(as_logistic(model), background)
        theirs = cpu_seconds(explainer.shap_values, windows)
    else:
        explainer = shap.PermutationExplainer(model.score, background, seed=0)
        evaluations = attribution.ORDERS * (2 * len(model.features) + 1)
        theirs = cpu_seconds(partial(explainer, max_evals=evaluations, silent=True), windows, repeats=1)
    ours = cpu_seconds(attribution.shap_values, model, windows)
    what = f"{name}, {len(model.features)} features: SHAP of {len(windows)} windows, CPU"
    report(what, ours, theirs, f"shap.{type(explainer).__name__}")


def methods(scratch):
    """Report the CPU times of SHAP and LIME, on a simulated patient with four channels."""
    recipe = Recipe(seed=fresh_seed(), channels=("Fp1", "F7", "T7", "O1"), seizures=5, hours_apart=5, rate=64)
    patient = Simulation(recipe).source().store(scratch / "patient")
    settings = Settings(sop_grid=(40,), k_grid=(30,), c_grid=(1,), epochs=1)
    for name in ("logistic", "svm", "xgboost"):
        run = train(patient, settings, predictor=name)
        seconds = cpu_seconds(lime.explain, run, moments.propose(run)[0])
        report(f"{name}, {len(run.model.features)} features: LIME of a window, CPU", seconds)
        if name != "xgboost":  # Its SHAP values come from XGBoost itself.
            shap_beside_library(name, run)
    run = train(patient, settings, predictor="cnn")
    report("cnn: LIME of 20 patches, CPU", cpu_seconds(patches.explain, run, moments.propose(run)[0], patient))


def pages(server, hours):
    """Time the time plot, a stored figure and the EEG viewer in a browser."""
    with browser_page(server) as page:

        def until_plotted(url):
            page.goto(server.address + url, wait_until="commit")
            wait_for_chart(page)

        def turn():
            start = page.locator("canvas").get_attribute("data-start")
            page.keyboard.press("ArrowRight")
            page.wait_for_function("start => document.querySelector('canvas').dataset.start > start", arg=start)

        for run, name in ((1, "logistic"), (2, "svm")):
            for visit in ("first", "later"):
                time.sleep(4)  # For the figures further down the page.
                report(f"{name}: time plot of {hours:.0f} h, {visit} visit", seconds_of(until_plotted, f"runs/{run}/"))
        figure = f"{server.address}runs/1/shap.svg"
        page.request.get(figure)
        report("A stored explanation", seconds_of(page.goto, figure, repeats=9))
        page.goto(f"{server.address}runs/1/eeg/")
        page.locator("canvas[data-start]").wait_for()
        report("Turning an EEG page", seconds_of(turn, repeats=21))


def main(scratch):
    home = scratch / "home"
    simulation = typical_patient(fresh_seed(), seizures=11)
    simulation.write_edf(scratch / "typical")
    measured(home, "import_patient", scratch / "typical")
    for number, model in enumerate(("logistic", "svm", "xgboost"), 1):
        measured(home, "train", "typical", "--model", model, "--sop", 40, "--k", 30, "--c", 1)
        newest_record = max(home.glob("runs/*/run.json"), key=lambda path: path.stat().st_mtime)
        run = Run.open(newest_record.parent)
        counterfactuals(model, run)
        if model != "xgboost":
            dependence(model, run)
        report(f"{model}: explain", measured(home, "explain", number, "--out", scratch / "out").seconds)
    with serving(home) as server:
        pages(server, run.timeline.hours)


if __name__ == "__main__":
    benchmark = methods if "methods" in sys.argv else main
    with scratch_folder() as folder:
        benchmark(folder)
