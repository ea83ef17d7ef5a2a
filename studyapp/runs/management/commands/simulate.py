"""The `simulate` command, which writes EEG whose truth is known."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.recordings.simulator.recipe import Recipe, Truth
from studyapp.core import command
from studyapp.runs import options as shared

_RECIPE_OPTIONS = {
    "seed": "the same seed gives the same samples",
    "channels": "10–20 electrodes",
    "planted": "where seizures and any preictal change are",
    "seizures": "how many",
    "hours_apart": "the least time between seizures",
    "effect": "the strength of the preictal change",
    "rate": "the sampling rate in Hz",
}


class Command(command.Command):
    help = "Write a simulated patient, with a known truth, as a folder of EDF files."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path, help="a new folder")
        parser.add_argument("--truth", type=Truth, choices=list(Truth), help="what precedes seizures (broadband)")
        for name, meaning in _RECIPE_OPTIONS.items():
            flag = "--" + name.replace("_", "-")
            shared.add_setting(parser, flag, name, Recipe(), meaning)

    def handle(self, folder: Path, **options: Any) -> None:
        # These load NumPy and SciPy.
        from pipeline.clock import iso
        from pipeline.recordings.simulator.simulation import Simulation

        simulation = Simulation(shared.chosen(Recipe, options))
        with self.step("Writing EDF files") as progress:
            simulation.write_edf(folder, progress)
        hours = sum(recording.seconds for recording in simulation.recordings) / 3600
        onsets = [iso(seizure.onset) for seizure in simulation.history.seizures]
        self.report(
            {"folder": str(folder), "hours": hours, "seizures": onsets},
            f"Wrote {hours:.1f} h of simulated EEG with {len(onsets)} seizures to {folder}.",
        )
