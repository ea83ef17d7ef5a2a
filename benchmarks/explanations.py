"""Explanations of a typical patient, through the library, the command and the browser."""

import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.inspection import partial_dependence

from benchmarks.tools import browser_page, fresh_seed, measured, report, timed, typical_patient
from explanations.features import ice
from explanations.methods import moments
from explanations.methods.inputs import judged_rows, sample
from explanations.moments import what_if
from pipeline.clock import minutes
from pipeline.run import Run
from tests.reference.stepwise import as_logistic, stepwise
from tests.serving import Server

SAMPLED_WINDOWS = 2


def library(name, run):
    model, end = run.model, moments.propose(run)[0].end
    plain = None if name == "xgboost" else as_logistic(model)
    rows = judged_rows(run, moments.Moment(end - minutes(30), end).rows(run))
    predict = plain.predict if name == "logistic" else model.positive
    ours, _ = timed(what_if.top_shifts, run, rows, repeats=9)
    each = [
        timed(stepwise, predict, run.inputs[row].astype(float), model.statistics)[0]
        for row in sample(rows, SAMPLED_WINDOWS)
    ]
    what = f"{name}, {len(model.features)} features"
    report(
        f"{what}: counterfactuals of 30 min",
        ours,
        np.mean(each) * len(rows),
        f"stepwise (from {SAMPLED_WINDOWS} windows)",
    )
    if plain:
        ours, found = timed(ice.explain, run, repeats=9)
        x = run.inputs[sample(judged_rows(run), ice.WINDOWS)].astype(float)
        grids = {model.features.index(feature.column): feature.grid for feature in found.features}
        options = {"kind": "both", "response_method": "auto" if name == "logistic" else "decision_function"}
        theirs, _ = timed(lambda: [partial_dependence(plain, x, [n], custom_values=grids, **options) for n in grids])
        report(f"{what}: ICE and PDP", ours, theirs, "scikit-learn")


def pages(server, hours):
    with browser_page(server) as page:

        def until_plotted(url):
            page.goto(server.address + url, wait_until="commit")
            page.wait_for_function("document.querySelector('.chart[data-ready]')", polling=10)

        def turn():
            start = page.locator("canvas").get_attribute("data-start")
            page.keyboard.press("ArrowRight")
            page.wait_for_function("start => document.querySelector('canvas').dataset.start > start", arg=start)

        for run, name in ((1, "logistic"), (2, "svm")):
            for visit in ("first", "later"):
                time.sleep(4)  # For the figures further down the page.
                report(f"{name}: time plot of {hours:.0f} h, {visit} visit", timed(until_plotted, f"runs/{run}/")[0])
        figure = f"{server.address}runs/1/shap.svg"
        page.request.get(figure)
        report("A stored explanation", timed(page.goto, figure, repeats=9)[0])
        page.goto(f"{server.address}runs/1/eeg/")
        page.locator("canvas[data-start]").wait_for()
        report("Turning an EEG page", timed(turn, repeats=21)[0])


def main(scratch):
    home, simulation = scratch / "home", typical_patient(fresh_seed(), seizures=11)
    simulation.write_edf(scratch / "typical")
    measured(home, "import_patient", scratch / "typical")
    for number, model in enumerate(("logistic", "svm", "xgboost"), 1):
        measured(home, "train", "typical", "--model", model, "--sop", 40, "--k", 30, "--c", 1)
        run = Run.open(max(home.glob("runs/*/run.json"), key=lambda path: path.stat().st_mtime).parent)
        library(model, run)
        report(f"{model}: explain", measured(home, "explain", number, "--out", scratch / "out")[0])
    server = Server(home).start()
    try:
        pages(server, run.timeline.hours)
    finally:
        server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
