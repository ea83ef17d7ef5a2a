"""Verdicts on simulated truths, support for false claims, and the time from the click to the verdict."""

import shutil
from collections import Counter, defaultdict

from joblib import Parallel, delayed

from analysis.conjectures import Plan
from analysis.conjectures.finding import Verdict
from analysis.conjectures.material import Material
from benchmarks.tools import (
    browser_page,
    chosen_parts,
    fresh_seed,
    measured,
    report,
    scratch_folder,
    seconds_of,
    serving,
    typical_patient,
    wait_for_chart,
)
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.training import train
from tests.browser.conftest import click
from tests.planted_runs import run_driven_by

PATIENTS_PER_TRUTH = 20
NULL_RUNS = 1000
WORKERS_START_MILLISECONDS = 6000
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
    """Simulate and train one patient, and return the verdict of each of `PLANS`, keyed by its description."""
    folder = scratch / f"{truth}{seed}"
    patient = Simulation(Recipe(truth, seed, CHANNELS, seizures=8)).source().store(folder)
    material = Material(train(patient), patient)
    verdict_by_plan = {str(plan): plan.apply(material).judged().verdict.value for plan in PLANS}
    shutil.rmtree(folder)
    return verdict_by_plan


def truths(seed, scratch):
    """Count each test's verdicts on patients for whom it is known what precedes seizures."""
    for truth in (Truth.BROADBAND, Truth.MUSCLE, Truth.WAKING):
        patients = (delayed(verdicts)(truth, seed + number, scratch) for number in range(PATIENTS_PER_TRUTH))
        counts_by_plan = defaultdict(Counter)
        for verdict_by_plan in Parallel(n_jobs=-1)(patients):
            for plan, verdict in verdict_by_plan.items():
                counts_by_plan[plan][verdict] += 1
        for plan, counts in counts_by_plan.items():
            print(f"{truth}: {plan}: {dict(counts)}", flush=True)


def nulls(seed, scratch):
    """Count how often each test supports its claim about a model whose calls depend on nothing."""
    tests = ("sleep", "events", "circadian", "drift")
    for memory_minutes in (20, 60, 240):
        supported = dict.fromkeys(tests, 0)
        for number in range(NULL_RUNS):
            material = Material(run_driven_by(None, seed + number, memory_minutes))
            for test in tests:
                if Plan(test).apply(material).judged().verdict == Verdict.SUPPORTED:
                    supported[test] += 1
        print(f"Calls that wander over {memory_minutes} min, supported of {NULL_RUNS}: {supported}", flush=True)


def speed(seed, scratch):
    """Time the muscle test on a typical patient: by command on one run, and in the browser on another."""
    home = scratch / "home"
    typical_patient(seed).write_edf(scratch / "typical")
    measured(home, "import_patient", scratch / "typical")
    for sop in (30, 40):
        measured(home, "train", "typical", "--sop", sop)
    report("conjecture --test muscle", measured(home, "conjecture", 1, "--test", "muscle").seconds)
    measured(home, "conjecture", 2, "--test", "muscle", "--register")
    with serving(home) as server, browser_page(server) as page:
        page.goto(f"{server.address}studies/1/conjectures/2/")
        page.wait_for_timeout(WORKERS_START_MILLISECONDS)
        report("From the click to the plotted verdict", seconds_of(start_and_wait, page))


def start_and_wait(page):
    click(page, "Start the test")
    wait_for_chart(page)


def main(seed):
    for part in chosen_parts((truths, nulls, speed)):
        with scratch_folder() as folder:
            part(seed, folder)


if __name__ == "__main__":
    main(fresh_seed())
