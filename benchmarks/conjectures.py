"""Verdicts on simulated truths, support for false claims, and the time from the click to the verdict."""

import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from joblib import Parallel, delayed

from analysis.conjectures import Plan
from analysis.conjectures.material import Material
from benchmarks.tools import browser_page, fresh_seed, measured, report, timed, typical_patient
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.training import train
from tests.browser.conftest import click
from tests.planted_runs import run_driven_by
from tests.serving import Server

SEEDS, NULL_RUNS = 20, 1000
CHANNELS = ("F7", "T7", "C3", "O1")
PLANS = [
    Plan("muscle"),
    Plan("sleep"),
    Plan("circadian"),
    Plan("circadian", forecaster=True),
    Plan("drift"),
    Plan("channels", without="O1"),
    Plan("settings", threshold=0.6),
]


def verdicts(truth, seed, scratch):
    folder = scratch / f"{truth}{seed}"
    patient = Simulation(Recipe(truth, seed, CHANNELS, seizures=8)).source().store(folder)
    material = Material(train(patient), patient)
    found = {str(plan): plan.apply(material).judged().verdict.value for plan in PLANS}
    shutil.rmtree(folder)
    return found


def truths(seed, scratch):
    for truth in (Truth.BROADBAND, Truth.MUSCLE, Truth.WAKING):
        counts = defaultdict(Counter)
        for found in Parallel(-1)(delayed(verdicts)(truth, seed + n, scratch) for n in range(SEEDS)):
            for plan, verdict in found.items():
                counts[plan][verdict] += 1
        print(*(f"{truth}: {plan}: {dict(own)}" for plan, own in counts.items()), sep="\n", flush=True)


def nulls(seed, _):
    for memory in (20, 60, 240):
        supported = Counter()
        for n in range(NULL_RUNS):
            material = Material(run_driven_by(None, seed + n, memory))
            for test in ("sleep", "events", "circadian", "drift"):
                supported[test] += Plan(test).apply(material).judged()["verdict"] == "supported"
        print(f"Calls that wander over {memory} min, supported of {NULL_RUNS}: {dict(supported)}", flush=True)


def speed(seed, scratch):
    home = scratch / "home"
    typical_patient(seed).write_edf(scratch / "typical")
    measured(home, "import_patient", scratch / "typical")
    for sop in (30, 40):
        measured(home, "train", "typical", "--sop", sop)
    report("conjecture --test muscle", measured(home, "conjecture", 1, "--test", "muscle")[0])
    measured(home, "conjecture", 2, "--test", "muscle", "--register")
    server = Server(home).start()

    def until_plotted():
        click(page, "Start the test")
        page.wait_for_function("document.querySelector('.chart[data-ready]')", polling=10)

    try:
        with browser_page(server) as page:
            page.goto(f"{server.address}studies/1/conjectures/2/")
            page.wait_for_timeout(6000)  # The workers are still starting.
            report("From the click to the plotted verdict", timed(until_plotted)[0])
    finally:
        server.kill()


if __name__ == "__main__":
    seed, parts = fresh_seed(), (truths, nulls, speed)
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        with tempfile.TemporaryDirectory() as name:
            part(seed, Path(name))
