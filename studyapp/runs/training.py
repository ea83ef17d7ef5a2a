"""Training stored patients. A run that exists is not made again."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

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
    """Train one model for each patient, and store every run as soon as it is finished.

    Args:
        patients: Whom to train. The failure of one does not stop the others.
        model: The key of the predictor.
        settings: The settings of training and scoring.
        progress: Receives the finished share of the work.
        scheduler: The address of a Dask cluster. Without one, the patients are trained on this machine.

    Returns:
        Each patient's run, or a message that says why there is none.
    """
    PREDICTORS.named(model)  # This refuses an unknown model.
    outcomes: dict[Patient, Run | str] = {}
    pending: dict[Path, tuple[Patient, Run]] = {}  # These are keyed by the folder of the patient's data.
    for patient in dict.fromkeys(patients):
        try:
            dataset = patient.training_data()
            # This refuses a patient with too few seizures, and sealed ones do not count.
            split(dataset.open().timeline, settings)
        except InputError as error:
            outcomes[patient] = str(error)
            continue
        fingerprint = checksum(dataset.checksum, asdict(settings), library_versions())
        run = Run(patient=patient, dataset=dataset, model=model, fingerprint=fingerprint)
        earlier = actions.repeated(run)
        outcomes[patient] = earlier or run  # A new run holds its place, so that the patients stay in order.
        if earlier is None:
            pending[dataset.folder] = patient, run

    with actions.storing() as folders:
        run_folders = {data_folder: folders.assign(run) for data_folder, (_, run) in pending.items()}
        for data_folder, problem in train_each(run_folders, model, settings, scheduler=scheduler, progress=progress):
            patient, run = pending[data_folder]
            if problem:
                outcomes[patient] = problem
            else:
                actions.record(run, pipeline.run.Run.open(run.folder))
            folders.keep(run)
    return outcomes


def train(patient: Patient, model: str, settings: Settings, progress: Progress = silent) -> Run:
    """Train and store one patient's model, or raise an `InputError` that says why that cannot be done."""
    outcome = train_many([patient], model, settings, progress)[patient]
    if isinstance(outcome, str):
        raise InputError(outcome)
    return outcome
