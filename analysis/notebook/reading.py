"""Reading patients, segments and other models' output, each in one call."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import pipeline.patient
import pipeline.run
from analysis.notebook.arguments import PathLike, as_tuple, options_for, to_path
from analysis.notebook.cohort import Cohort
from analysis.notebook.data import Patient, Segments
from analysis.notebook.runs import PredictorRun
from pipeline.errors import InputError
from pipeline.progress import Progress, silent
from pipeline.recordings import corpus, folders, mne_raw, outputs
from pipeline.recordings.simulator.recipe import Recipe, Truth
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.segments import phases, reading
from pipeline.settings import FeatureSettings, Settings
from pipeline.tables import DateOrder, find_table

Onsets = Sequence[str | datetime]


def read_patient(
    path: PathLike,
    *,
    seizures: PathLike | Onsets | None = None,
    folder: PathLike | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Patient:
    """Read a patient's EEG and compute its features, or read a table of features.

    Args:
        path: A patient folder, one EDF or BDF file, or the `features` table in a patient folder.
        seizures: The path of a seizures table, or a list of onsets, if the folder or the files do not give them.
        folder: Where to keep the features. If it holds this patient already, nothing is computed again. Without it,
            they go to a temporary folder, which is removed once the patient is no longer used.
        progress: A function that receives the finished share of the work, from 0 to 1.
        **options: Fields of `pipeline.settings.FeatureSettings`, such as `window_seconds=10`, or of
            `pipeline.recordings.folders.Hints`, such as `channels=["F7", "T7"]` or `date_order="dmy"`.

    Raises:
        InputError: If the files cannot be used, or if `folder` holds something else.
    """
    location = to_path(path)
    if not corpus.is_eeg_file(location):
        location = _folder_of_table(location, "features")
    settings, hints = options_for(options, FeatureSettings, folders.Hints)
    if hints.get("recordings") is not None:
        hints["recordings"] = to_path(hints["recordings"])
    with tempfile.TemporaryDirectory() as scratch:
        hints["seizures"] = _seizures_table(seizures, Path(scratch))
        source = folders.read_patient(location, FeatureSettings(**settings), folders.Hints(**hints))
    return _stored(location.resolve().name, source, folder, progress)


def read_raw(
    raw: Any,
    seizures: Onsets | None = None,
    *,
    name: str = "MNE Raw",
    folder: PathLike | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Patient:
    """Compute the features of an MNE-Python `Raw`, or of a list of them.

    Without the onsets of the `seizures`, they come from the annotations. `name` is what results call the patient. The
    other arguments are those of `read_patient`, and `settings` are fields of `pipeline.settings.FeatureSettings`.
    """
    (arguments,) = options_for(settings, FeatureSettings)
    return _stored(name, mne_raw.read_raw(raw, seizures, FeatureSettings(**arguments)), folder, progress)


def simulate(
    truth: str = "broadband", *, folder: PathLike | None = None, progress: Progress = silent, **recipe: Any
) -> Patient:
    """Simulate a patient's EEG with a planted truth, and compute its features.

    Args:
        truth: What announces the seizures: "broadband", "muscle", "waking" or "nothing".
        folder: Where to keep the features, as in `read_patient`.
        progress: A function that receives the finished share of the work, from 0 to 1.
        **recipe: Fields of `pipeline.recordings.simulator.recipe.Recipe`, such as `seed`, `seizures` or `channels`.
    """
    if truth not in list(Truth):
        raise InputError(f"There is no truth called “{truth}”. Choose from: {', '.join(Truth)}.")
    (arguments,) = options_for(recipe, Recipe)
    source = Simulation(Recipe(Truth(truth), **arguments)).source()
    return _stored(f"sim-{truth}", source, folder, progress)


def open_patient(folder: PathLike) -> Patient:
    """Open a patient whose features were kept in a `folder`. Only the EEG and the CNNs need the raw files."""
    location = to_path(folder)
    try:
        return Patient(location.resolve().name, pipeline.patient.Patient.open(location.resolve()))
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{location} holds no stored patient. Use read_patient for EEG files and tables.") from None


def open_run(folder: PathLike, patient: Patient | None = None) -> PredictorRun:
    """Open a run that `run.save(folder)` wrote. To retrain it or to show its EEG, also give its patient."""
    location = to_path(folder)
    try:
        run = pipeline.run.Run.open(location)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"{location} holds no saved run. Use read_output for another model's output.") from None
    if patient is None:
        return PredictorRun(location.resolve().name, run)
    if patient.data.checksum != run.data_checksum:
        raise InputError(f"The run in {location} was not trained on these data of {patient.name}.")
    return PredictorRun(patient.name, run, patient)


def read_cohort(
    path: PathLike,
    sop_minutes: float | None = None,
    *,
    date_order: DateOrder | None = None,
    keep_unrecorded: bool = False,
    **settings: Any,
) -> Cohort:
    """Read another model's output for many patients.

    Args:
        path: A folder of patient folders, each with an `output` and a `seizures` table.
        sop_minutes: The model's preictal period. Without it, each patient's comes from the `patients` table.
        date_order: "dmy" or "mdy", if the dates could be read either way.
        keep_unrecorded: Accept seizures far from every window, rather than take them for a slip.
        **settings: Fields of `pipeline.settings.Settings`, such as `threshold` or `sph_minutes`.
    """
    (arguments,) = options_for(settings, Settings)
    runs = outputs.read_outputs(
        _folder_of_table(to_path(path), "output"),
        sop_minutes,
        Settings(**arguments),
        date_order=date_order,
        keep_unrecorded=keep_unrecorded,
    )
    return Cohort({name: PredictorRun(name, run) for name, run in runs.items()})


def read_output(path: PathLike, sop_minutes: float | None = None, **options: Any) -> PredictorRun:
    """Read another model's output for one patient, from their folder or the `output` table in it.

    The other arguments are those of `read_cohort`.
    """
    cohort = read_cohort(path, sop_minutes, **options)
    if len(cohort) > 1:
        raise InputError(f"{path} holds {len(cohort)} patients. Give one patient's folder, or use read_cohort.")
    (run,) = cohort.values()
    return run


def read_segments(path: PathLike, *, label: str = "", group: str = "", seizure: str | Sequence[str] = ()) -> Segments:
    """Read labelled segments from a table, or from the Bonn folder or zip.

    Args:
        path: The table, folder or zip file.
        label: The column of labels, if its name does not tell.
        group: The column of patients or recordings, which a fold never splits, if its name does not tell.
        seizure: The labels that are seizures, if their names do not tell.
    """
    location = to_path(path)
    seizure_labels = [str(name) for name in as_tuple(seizure)]
    return Segments(location.resolve().name, reading.read_segments(location, label, group, seizure_labels))


def cut_phases(patient: Patient, *more_patients: Patient, progress: Progress = silent) -> Segments:
    """Cut patients' recordings into segments, labelled by whether they lie before, in, after or far from a seizure."""
    patients = (patient, *more_patients)
    if not all(isinstance(given, Patient) for given in patients):
        raise InputError("cut_phases takes one or more patients, as in cut_phases(patient) or cut_phases(*patients).")
    name = ", ".join(given.name for given in patients)
    return Segments(name, phases.cut_phases([given.data for given in patients], progress))


def _folder_of_table(path: Path, table_name: str) -> Path:
    """Return the patient folder, given either that folder or its table of this name."""
    if not path.is_file():
        return path
    if find_table(path.parent, table_name) != path:
        raise InputError(
            f"{path} is not a patient's {table_name} table. Call it {table_name}{''.join(path.suffixes)}, in a folder "
            "of the patient's own, or give that folder."
        )
    return path.parent


def _seizures_table(seizures: PathLike | Onsets | None, scratch: Path) -> Path | None:
    """Return the path of the seizures table. A list of onsets is written to one, so that it is checked like any."""
    if seizures is None:
        return None
    if isinstance(seizures, str | os.PathLike):
        return to_path(seizures)
    table = scratch / "seizures.csv"
    table.write_text("".join(f"{row}\n" for row in ("onset", *seizures)), encoding="utf-8")
    return table


def _stored(name: str, source: pipeline.patient.Source, folder: PathLike | None, progress: Progress) -> Patient:
    """Compute a source's features into the user's folder, unless they are there already, or into a temporary one."""
    if folder is None:
        return Patient(name, _stored_temporarily(source, progress), source.warnings)
    location = to_path(folder).resolve()
    try:
        existing = open_patient(location).data
    except InputError:
        return Patient(name, source.store(location, progress), source.warnings)
    if existing.checksum != source.checksum:
        raise InputError(f"{location} holds other data, or the same data with other settings. Choose a new folder.")
    existing.relink(source)
    return Patient(name, open_patient(location).data, source.warnings)


def _stored_temporarily(source: pipeline.patient.Source, progress: Progress) -> pipeline.patient.Patient:
    """Compute a source's features into a folder that lasts for as long as the returned patient does."""
    scratch = Path(tempfile.mkdtemp(prefix="ictalens-"))
    try:
        patient = source.store(scratch / "patient", progress)
    except BaseException:
        shutil.rmtree(scratch, ignore_errors=True)
        raise
    weakref.finalize(patient, shutil.rmtree, scratch, ignore_errors=True)
    return patient
