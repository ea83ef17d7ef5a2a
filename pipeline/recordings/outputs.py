"""This module reads the output of someone else's model as runs, and writes a run in the same form."""

from dataclasses import astuple, replace
from pathlib import Path

import pandas as pd

from pipeline.alarms import firing_power, raise_alarms
from pipeline.errors import InputError
from pipeline.recordings.corpus import existing_folder
from pipeline.recordings.history import missing_seizures_error, read_history, read_seizures
from pipeline.recordings.patients_table import read_sop_minutes
from pipeline.recordings.unrecorded import far_from_windows, refuse_unrecorded
from pipeline.recordings.window_tables import read_output_table
from pipeline.run import Run
from pipeline.settings import Settings
from pipeline.storage import checksum, file_checksum, new_folder
from pipeline.tables import DateOrder, find_table
from pipeline.timeline import Timeline


def read_outputs(
    path: Path,
    sop_minutes: float | None = None,
    settings: Settings | None = None,
    *,
    date_order: DateOrder | None = None,
    keep_unrecorded: bool = False,
) -> dict[str, Run]:
    """Read a model's output for one patient or a cohort.

    Seizures from before an output starts are taken as its training seizures. Firing Power and alarms are computed
    where the output does not give them.

    Args:
        path: A folder with `output` and `seizures` tables, or a folder of such folders.
        sop_minutes: The preictal period. By default, each patient's comes from the cohort's `patients` table.
        settings: The rest of the method's numbers, such as the alarm threshold.
        date_order: Whether the day or the month comes first in the tables' dates, where they could mean either.
        keep_unrecorded: Whether to accept seizures with no output near them, rather than take them for a slip.

    Returns:
        One run for each patient, by the name of the patient's folder.

    Raises:
        InputError: If a table is missing or cannot be read, or a patient's preictal period is not given.
    """
    runs = {}
    for folder in _patient_folders(existing_folder(path).resolve()):
        patient_sop = read_sop_minutes(folder) if sop_minutes is None else sop_minutes
        if patient_sop is None:
            raise InputError(
                f"{folder}: the preictal period of this patient is not given. Give --sop MINUTES, or a patients "
                "table with the columns “patient” and “sop_minutes”."
            )
        patient_settings = replace(settings or Settings(), sop_grid=(patient_sop,))
        runs[folder.name] = _read_output(folder, patient_settings, date_order, keep_unrecorded)
    return runs


def _patient_folders(path: Path) -> list[Path]:
    """Return `path` if it has an output table, or else its subfolders that have an output or a seizures table."""
    if find_table(path, "output"):
        return [path]
    subfolders = sorted(child for child in path.iterdir() if child.is_dir() and not child.name.startswith((".", "__")))
    folders = [folder for folder in subfolders if find_table(folder, "output") or find_table(folder, "seizures")]
    if not folders:
        raise InputError(f"{path} has no output table, and no patient folder with one. Add output.csv.")
    return folders


def _read_output(folder: Path, settings: Settings, date_order: DateOrder | None, keep_unrecorded: bool) -> Run:
    """Return the run in one patient's folder. `settings.sop_grid` holds that patient's preictal period alone."""
    output_path = find_table(folder, "output")
    if output_path is None:
        raise InputError(f"{folder} has seizures but no output table. Add output.csv, or move the folder away.")
    output = read_output_table(output_path, date_order)
    seizures_path = find_table(folder, "seizures")
    if seizures_path is None:
        raise missing_seizures_error(folder)
    history = read_history(folder, read_seizures(seizures_path, date_order), date_order)

    timeline = Timeline(output.times, output.window_seconds, history)
    training_seizures = [seizure for seizure in history.seizures if seizure.onset < timeline.start]
    if not keep_unrecorded:
        outside = [seizure for seizure in far_from_windows(timeline, settings) if seizure not in training_seizures]
        refuse_unrecorded(seizures_path, outside, timeline)

    (sop_minutes,) = settings.sop_grid
    power = output.firing_power
    if power is None:
        assert output.positive is not None
        power = firing_power(timeline, output.positive, sop_minutes)
    alarm = output.alarm
    if alarm is None:
        alarm = raise_alarms(timeline, power, sop_minutes, settings)
    return Run(
        timeline=timeline,
        settings=settings,
        sop_minutes=sop_minutes,
        firing_power=power,
        alarm=alarm,
        training_onsets=tuple(seizure.onset for seizure in training_seizures),
        data_checksum=checksum(file_checksum(output_path), str(timeline.start), history.to_json()),
    )


def write_output(run: Run, folder: Path) -> None:
    """Write a run as a patient folder that `read_outputs` reads back, so that a run made in Python can join a study.

    Args:
        run: The run, whose Firing Power, alarms, seizures and preictal period are written as Parquet tables.
            Vigilance is written too, unless it was only estimated.
        folder: The new folder. Its name becomes the patient's.
    """
    history = run.timeline.history
    # Any earlier seizure would be read back as a training seizure, so only those that were are written.
    seizure_rows = [
        (seizure.onset, seizure.end, seizure.type)
        for seizure in history.seizures
        if seizure.onset >= run.timeline.start or seizure.onset in run.training_onsets
    ]
    tables = {
        "output": pd.DataFrame({"time": run.timeline.times, "firing_power": run.firing_power, "alarm": run.alarm}),
        "seizures": pd.DataFrame(seizure_rows, columns=["onset", "end", "type"]),
        "patients": pd.DataFrame({"patient": [folder.name], "sop_minutes": [run.sop_minutes]}),
    }
    if history.vigilance and not history.vigilance_estimated:
        tables["vigilance"] = pd.DataFrame(map(astuple, history.vigilance), columns=["start", "end", "state"])
    with new_folder(folder) as draft:
        for name, table in tables.items():
            table.to_parquet(draft / f"{name}.parquet")
