"""Whether each predictor finds a planted change in fresh patients, and its explanation points at the channel."""

import tempfile
from pathlib import Path

from analysis.score import score_run
from benchmarks.tools import fresh_seed, timed
from explanations.features import shap_totals
from explanations.methods import moments
from explanations.moments import patches
from pipeline.predictors import PREDICTORS
from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.settings import Settings
from pipeline.training import train

PATIENTS = 3
CHANNELS = ("Fp1", "T7", "C4", "O1")  # Few, and at 64 Hz, so that the published network can be afforded.

if __name__ == "__main__":
    seed = fresh_seed()
    for number in range(PATIENTS):
        planted = CHANNELS[(seed + number) % len(CHANNELS)]
        recipe = Recipe(seed=seed + number, channels=CHANNELS, planted=(planted,), rate=64)
        with tempfile.TemporaryDirectory() as name:
            patient = Simulation(recipe).source().store(Path(name, "patient"))
            for model, architecture in [*((model, "compact") for model in PREDICTORS), ("cnn", "published")]:
                seconds, run = timed(
                    lambda p=patient, a=architecture, m=model: train(p, Settings(architecture=a), predictor=m)
                )
                score = score_run(run)
                if model == "cnn":
                    moment = max(moments.propose(run), key=lambda moment: moment.label == "True alarm")
                    top = CHANNELS[patches.explain(run, moment, patient).weights.argmax() // patches.SLICES]
                else:
                    top = next(iter(shap_totals.explain(run).channels))
                print(
                    f"{model} {architecture * (model == 'cnn')}: {score.predicted} of {score.test_seizures}, "
                    f"{score.false_alarms} false, above chance {score.above_chance}; "
                    f"{top} for {planted}; {seconds:.0f} s",
                    flush=True,
                )
