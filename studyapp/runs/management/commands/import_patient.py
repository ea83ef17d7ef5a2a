from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.settings import FeatureSettings, Settings
from studyapp.core import command
from studyapp.runs import options as shared


class Command(command.Command):
    help = "Import a folder of EDF files, or a feature table, with its seizures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path, help="the patient's folder")
        parser.add_argument("--name", help="the patient's name; the folder's by default")
        parser.add_argument("--replace", action="store_true", help="use this data for a patient that exists")
        shared.add_tables(parser)
        shared.add_features(parser)

    def handle(self, path: Path, **options: Any) -> None:
        from explanations.patient_timeline import overview
        from pipeline.clock import iso
        from pipeline.recordings.folders import read_patient
        from studyapp.runs import actions

        source = read_patient(
            path,
            shared.chosen(FeatureSettings, options),
            channels=options["channels"],
            date_order=options["date_order"],
            keep_unrecorded=options["keep_unrecorded"],
        )
        with self.step("Computing features") as progress:
            name = options["name"] or path.resolve().name
            dataset = actions.import_patient(name, source, replace=options["replace"], progress=progress)
        data = dataset.open()
        obstacle = overview(data.timeline, Settings()).obstacle
        document = {
            "patient": dataset.patient.name,
            "simulated": dataset.patient.simulated,
            "hours": data.timeline.hours,
            "channels": data.channels,
            "seizures": [iso(seizure.onset) for seizure in data.timeline.history.seizures],
            "trainable": not obstacle,
            "warnings": [*dataset.warnings, obstacle] if obstacle else dataset.warnings,
        }
        self.report(
            document,
            f"Imported {dataset.patient.title}. Hours: {data.timeline.hours:.1f}. Channels: {len(data.channels)}. "
            f"Features: {len(data.columns)}. Seizures: {len(data.timeline.history.seizures)}.",
        )
