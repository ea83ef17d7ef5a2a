"""A `Simulation` gives a simulated patient as recordings, as a source of features, or as a folder of EDF files."""

import csv
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import edfio
import numpy as np

from pipeline import storage
from pipeline.clock import iso, plain, seconds, to_time
from pipeline.features.extraction import Extraction
from pipeline.origin import Origin, OriginKind
from pipeline.patient import Source
from pipeline.progress import Progress, silent
from pipeline.recordings.edf import SIMULATED_TRANSDUCER
from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.recordings import SimulatedRecording, simulate_recordings
from pipeline.recordings.simulator.schedule import EPOCH, HOUR, Stage, make_schedule
from pipeline.settings import FeatureSettings
from pipeline.timeline import ASLEEP, AWAKE, ClinicalFacts, History, Seizure, Span

EDF_RANGE_MICROVOLTS = 3200


class Simulation:
    """The patient that a recipe makes. Samples are generated only when they are read.

    Attributes:
        recipe: What decides the patient.
        recordings: The stretches of EEG between the gaps, in time order.
        history: The true seizures and sleep, with the planted channels as the focus.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.recordings = simulate_recordings(recipe)
        self.history = _true_history(recipe)

    def source(self, settings: FeatureSettings | None = None) -> Source:
        """Return the patient, ready to be stored with features by `settings`. Of the EEG, only the recipe is kept."""
        settings = settings or FeatureSettings()
        origin = Origin(OriginKind.SIMULATION, simulated=True, recipe=self.recipe, settings=settings)
        return Source.of_eeg(Extraction(self.recordings, settings), self.history, origin, layout="simulation")

    def write_edf(self, folder: Path, progress: Progress = silent) -> None:
        """Write a patient folder: EDF files of up to an hour, and the `seizures`, `patients` and `vigilance` tables.

        Args:
            folder: The new folder. Its name becomes the patient's.
            progress: Is told the share that is done, from 0 to 1.
        """
        files = []
        for recording in self.recordings:
            for start in range(0, recording.seconds, HOUR):
                files.append((recording, start, min(start + HOUR, recording.seconds)))
        with storage.new_folder(folder) as draft:
            for number, (recording, start, stop) in enumerate(files, start=1):
                _as_edf(recording, start, stop).write(draft / f"{number:04}.edf")
                progress(number / len(files))
            self._write_tables(draft, patient=folder.resolve().name)

    def _write_tables(self, folder: Path, patient: str) -> None:
        seizures = [(plain(seizure.onset), plain(seizure.last_moment)) for seizure in self.history.seizures]
        vigilance = [(plain(span.start), plain(span.end), span.label) for span in self.history.vigilance]
        _write_csv(folder / "seizures.csv", ("onset", "end"), seizures)
        _write_csv(folder / "patients.csv", ("patient", "focus"), [(patient, self.history.facts.focus)])
        _write_csv(folder / "vigilance.csv", ("start", "end", "state"), vigilance)


def _true_history(recipe: Recipe) -> History:
    """Return the recipe's schedule on the wall clock, with all stages of sleep as one state."""
    schedule = make_schedule(recipe)
    start = to_time(recipe.start)
    seizures = [Seizure(start + seconds(onset), start + seconds(end)) for onset, end in schedule.seizures]

    awake = schedule.stages == Stage.AWAKE
    changes = (np.flatnonzero(np.diff(awake)) + 1).tolist()
    vigilance = []
    for first_epoch, stop_epoch in pairwise([0, *changes, len(awake)]):
        state = AWAKE if awake[first_epoch] else ASLEEP
        vigilance.append(Span(start + seconds(first_epoch * EPOCH), start + seconds(stop_epoch * EPOCH), state))
    return History(tuple(seizures), tuple(vigilance), facts=ClinicalFacts(focus=", ".join(recipe.planted)))


def _as_edf(recording: SimulatedRecording, start: int, stop: int) -> edfio.Edf:
    """Return the seconds from `start` up to `stop` of a recording as an EDF file that is marked as simulated."""
    block = recording.read(start, stop)
    signals = [
        edfio.EdfSignal(
            block(name).clip(-EDF_RANGE_MICROVOLTS, EDF_RANGE_MICROVOLTS),
            recording.rate,
            label=f"EEG {name}",
            transducer_type=SIMULATED_TRANSDUCER,
            physical_dimension="uV",
            physical_range=(-EDF_RANGE_MICROVOLTS, EDF_RANGE_MICROVOLTS),
        )
        for name in recording.channels
    ]
    begins = datetime.fromisoformat(iso(recording.start + seconds(start)))
    return edfio.Edf(signals, recording=edfio.Recording(startdate=begins.date()), starttime=begins.time())


def _write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
