"""Training stored patients. A run that exists is not made again."""

from collections.abc import Sequence
from dataclasses import asdict

import pipeline.run
from pipeline.cluster import train_each
from pipeline.errors import InputError
from pipeline.periods import split
from pipeline.predictors import PREDICTORS
from pipeline.progress import Progress, silent
from pipeline.settings import Settings
from pipeline.storage import checksum, library_versions
from studyapp.runs import actions
from studyapp.runs.models import Patient, Run


def train_many(
    patients: Sequence[Patient],
    model: str,
    settings: Settings,
    progress: Progress = silent,
    scheduler: str | None = None,
) -> dict[Patient, Run | str]:
    """Each patient's run, or why there is none. Every run is stored as soon as it is finished."""
    PREDICTORS.named(model)
    outcomes: dict[Patient, Run | str] = {}
    pending, folders = {}, {}
    with actions.storing() as folder_for:
        for patient in dict.fromkeys(patients):
            try:
                dataset = patient.training_data()
                split(dataset.open().timeline, settings)  # Sealed seizures do not count towards the four.
            except InputError as error:
                outcomes[patient] = str(error)
                continue
            run = Run(patient=patient, dataset=dataset, model=model)
            run.fingerprint = checksum(dataset.checksum, asdict(settings), library_versions())
            outcomes[patient] = actions.repeated(run) or run
            if outcomes[patient] is run:
                pending[dataset.folder] = patient, run
                folders[dataset.folder] = folder_for(run)
        for folder, problem in train_each(folders, model, settings, scheduler=scheduler, progress=progress):
            patient, run = pending[folder]
            outcomes[patient] = problem or actions.record(run, pipeline.run.Run.open(run.folder))
            folder_for.keep(run)
    return outcomes


def train(patient: Patient, model: str, settings: Settings, progress: Progress = silent) -> Run:
    outcome = train_many([patient], model, settings, progress)[patient]
    if isinstance(outcome, str):
        raise InputError(outcome)
    return outcome
