"""Whether each predictor finds a planted change in fresh patients, and its explanation points at the channel."""

from functools import partial

from analysis.score import score_run
from benchmarks.tools import fresh_seed, scratch_folder, timed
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


def most_important_channel(run, patient, model):
    """Return the channel that the run's explanation ranks first: by LIME at an alarm for a network, else by SHAP."""
    if model != "cnn":
        return next(iter(shap_totals.explain(run).channels))
    proposed = moments.propose(run)
    true_alarms = [moment for moment in proposed if moment.label == "True alarm"]
    moment = (true_alarms or proposed)[0]
    strongest_patch = patches.explain(run, moment, patient).weights.argmax()
    return CHANNELS[strongest_patch // patches.SLICES]


def try_predictor(patient, planted, model, architecture="compact"):
    """Train one predictor, and print its score and the channel that it points at."""
    seconds, run = timed(partial(train, patient, Settings(architecture=architecture), predictor=model))
    score = score_run(run)
    name = f"{model} {architecture}" if model == "cnn" else model
    print(
        f"{name}: {score.predicted} of {score.test_seizures}, {score.false_alarms} false, "
        f"above chance {score.above_chance}; {most_important_channel(run, patient, model)} for {planted}; "
        f"{seconds:.0f} s",
        flush=True,
    )


def main(first_seed):
    for seed in range(first_seed, first_seed + PATIENTS):
        planted = CHANNELS[seed % len(CHANNELS)]
        recipe = Recipe(seed=seed, channels=CHANNELS, planted=(planted,), rate=64)
        with scratch_folder() as folder:
            patient = Simulation(recipe).source().store(folder / "patient")
            for model in PREDICTORS:
                try_predictor(patient, planted, model)
            try_predictor(patient, planted, "cnn", "published")


if __name__ == "__main__":
    main(fresh_seed())
