"""Training many stored patients through joblib: here, or on a Dask cluster that shares our folders."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

import joblib

from pipeline.errors import InputError, missing_extra, readable
from pipeline.patient import Patient
from pipeline.progress import Progress, silent, within
from pipeline.settings import Settings

CONNECT_SECONDS = 15
logger = logging.getLogger(__name__)


def train_each(
    folders: Mapping[Path, Path],
    model: str,
    settings: Settings,
    *,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Iterator[tuple[Path, str]]:
    """Train the patient in each key's folder, and save the run in its value's.

    Yields each patient's folder as it ends, with why it failed or with an empty string.
    """
    if scheduler is None:
        for done, (patient, out) in enumerate(folders.items()):
            yield _train_one(patient, out, model, settings, within(progress, done, len(folders)))
        return
    waiting = dict(folders)
    with ExitStack() as stack:
        lost = _connect(stack, scheduler)
        work = (joblib.delayed(_train_one)(patient, out, model, settings, silent) for patient, out in folders.items())
        try:
            for patient, problem in joblib.Parallel(
                -1, batch_size=1, pre_dispatch="all", return_as="generator_unordered"
            )(work):
                del waiting[patient]
                progress(1 - len(waiting) / len(folders))
                yield patient, problem
        except Exception as error:
            if not lost(error):
                raise
            for patient in waiting:
                yield patient, f"The cluster gave up ({type(error).__name__}). Check its workers' memory and logs."


def _connect(stack: ExitStack, address: str) -> Callable[[Exception], bool]:
    """Send joblib's work to the cluster. Returns a test for errors that are the cluster's own."""
    try:
        import distributed
    except ImportError:
        raise missing_extra("--scheduler", "dask") from None
    try:
        client = stack.enter_context(distributed.Client(address, timeout=CONNECT_SECONDS))
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). Check --scheduler.") from None
    stack.enter_context(joblib.parallel_config("dask", client=client, wait_for_workers_timeout=3600))
    return lambda error: isinstance(error, OSError) or type(error).__module__.startswith(("distributed", "concurrent"))


def _train_one(patient: Path, out: Path, model: str, settings: Settings, progress: Progress) -> tuple[Path, str]:
    from pipeline.training import train

    try:
        if not out.exists():  # Dask repeats the work of a worker that died before it could answer.
            train(Patient.open(patient), settings, predictor=model, progress=progress).save(out)
    except Exception as error:
        return patient, readable(error, logger)
    return patient, ""
