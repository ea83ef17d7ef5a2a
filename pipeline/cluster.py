"""This module trains many stored patients, on this computer or on a Dask cluster that shares its folders."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

import joblib

from pipeline.errors import InputError, missing_extra, readable
from pipeline.patient import Patient
from pipeline.progress import Progress, silent, within
from pipeline.settings import Settings
from pipeline.training import train

CONNECT_SECONDS = 15
WAIT_FOR_WORKERS_SECONDS = 3600
logger = logging.getLogger(__name__)


def train_each(
    folders: Mapping[Path, Path],
    model: str,
    settings: Settings,
    *,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Iterator[tuple[Path, str]]:
    """Train a model for each patient, and save its run. One patient's failure does not stop the others.

    Args:
        folders: For each stored patient's folder, the new folder in which to save the run.
        model: The key of a registered predictor.
        settings: The settings of every run.
        scheduler: The address of a Dask scheduler. Without one, the patients are trained here, in turn.
        progress: Receives the finished share of the work.

    Yields:
        Each patient's folder as its training ends, with why it failed, or with an empty string if it did not.
    """
    if scheduler is not None:
        yield from _train_on_cluster(folders, model, settings, scheduler, progress)
        return
    for done, (patient_folder, run_folder) in enumerate(folders.items()):
        yield _train_one(patient_folder, run_folder, model, settings, within(progress, done, len(folders)))


def _train_on_cluster(
    folders: Mapping[Path, Path], model: str, settings: Settings, scheduler: str, progress: Progress
) -> Iterator[tuple[Path, str]]:
    """Train all patients at once. If the cluster fails, report every unfinished patient as failed."""
    waiting = dict(folders)
    with ExitStack() as stack:
        _connect(stack, scheduler)
        jobs = (
            joblib.delayed(_train_one)(patient_folder, run_folder, model, settings, silent)
            for patient_folder, run_folder in folders.items()
        )
        try:
            parallel = joblib.Parallel(n_jobs=-1, batch_size=1, pre_dispatch="all", return_as="generator_unordered")
            for patient_folder, problem in parallel(jobs):
                del waiting[patient_folder]
                progress(1 - len(waiting) / len(folders))
                yield patient_folder, problem
        except Exception as error:
            if not _is_cluster_failure(error):
                raise
            problem = f"The cluster gave up ({type(error).__name__}). Check its workers' memory and logs."
            for patient_folder in waiting:
                yield patient_folder, problem


def _connect(stack: ExitStack, address: str) -> None:
    """Send joblib's work to the Dask scheduler at `address`, until `stack` closes."""
    try:
        import distributed
    except ImportError:
        raise missing_extra("--scheduler", "dask") from None
    try:
        client = stack.enter_context(distributed.Client(address, timeout=CONNECT_SECONDS))
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check --scheduler.") from None
    stack.enter_context(
        joblib.parallel_config("dask", client=client, wait_for_workers_timeout=WAIT_FOR_WORKERS_SECONDS)
    )


def _is_cluster_failure(error: Exception) -> bool:
    return isinstance(error, OSError) or type(error).__module__.startswith(("distributed", "concurrent"))


def _train_one(
    patient_folder: Path, run_folder: Path, model: str, settings: Settings, progress: Progress
) -> tuple[Path, str]:
    """Train one patient and save the run. Return the patient's folder, and why it failed or an empty string."""
    try:
        if not run_folder.exists():  # Dask repeats the work of a worker that died before it could answer.
            run = train(Patient.open(patient_folder), settings, predictor=model, progress=progress)
            run.save(run_folder)
    except Exception as error:
        return patient_folder, readable(error, logger)
    return patient_folder, ""
