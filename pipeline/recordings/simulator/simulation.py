"""A simulated patient as recordings, as a source of features, and as a folder of EDF files."""

import csv
from datetime import datetime
from itertools import pairwise
from pathlib import Path

import edfio
import numpy as np

from pipeline import storage
from pipeline.clock import Time, iso, plain, seconds, to_time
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
    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        schedule = make_schedule(recipe)

        def at(second: int) -> Time:
            return to_time(recipe.start) + seconds(second)

        self.recordings = simulate_recordings(recipe)
        awake = schedule.stages == Stage.AWAKE
        changes = [0, *(np.flatnonzero(np.diff(awake)) + 1).tolist(), len(awake)]
        self.history = History(
            seizures=tuple(Seizure(at(onset), at(end)) for onset, end in schedule.seizures),
            vigilance=tuple(
                Span(at(first * EPOCH), at(stop * EPOCH), AWAKE if awake[first] else ASLEEP)
                for first, stop in pairwise(changes)
            ),
            facts=ClinicalFacts(focus=", ".join(recipe.planted)),
        )

    def source(self, settings: FeatureSettings | None = None) -> Source:
        """The patient, ready to be stored. Only the recipe is kept of the raw EEG."""
        settings = settings or FeatureSettings()
        origin = Origin(OriginKind.SIMULATION, simulated=True, recipe=self.recipe, settings=settings)
        return Source.of_eeg(Extraction(self.recordings, settings), self.history, origin, layout="simulation")

    def write_edf(self, folder: Path, progress: Progress = silent) -> None:
        """Write a new patient folder: EDF files of up to an hour, with its tables."""
        files = [(r, first) for r in self.recordings for first in range(0, r.seconds, HOUR)]
        tables: dict[str, list[tuple[str, ...]]] = {
            "seizures": [
                ("onset", "end"),
                *((plain(s.onset), plain(s.last_moment)) for s in self.history.seizures),
            ],
            "patients": [("patient", "focus"), (folder.resolve().name, self.history.facts.focus)],
            "vigilance": [
                ("start", "end", "state"),
                *((plain(s.start), plain(s.end), s.label) for s in self.history.vigilance),
            ],
        }
        with storage.new_folder(folder) as draft:
            for number, (recording, first) in enumerate(files, 1):
                _as_edf(recording, first, min(first + HOUR, recording.seconds)).write(draft / f"{number:04}.edf")
                progress(number / len(files))
            for name, rows in tables.items():
                with (draft / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
                    csv.writer(file).writerows(rows)


def _as_edf(recording: SimulatedRecording, start: int, stop: int) -> edfio.Edf:
    block, limit = recording.read(start, stop), EDF_RANGE_MICROVOLTS
    signals = [
        edfio.EdfSignal(
            block(name).clip(-limit, limit),
            recording.rate,
            label=f"EEG {name}",
            transducer_type=SIMULATED_TRANSDUCER,
            physical_dimension="uV",
            physical_range=(-limit, limit),
        )
        for name in recording.channels
    ]
    begins = datetime.fromisoformat(iso(recording.start + seconds(start)))
    return edfio.Edf(signals, recording=edfio.Recording(startdate=begins.date()), starttime=begins.time())
