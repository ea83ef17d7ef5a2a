"""The output of someone else's model, for one patient or a cohort, as runs."""

from dataclasses import astuple, replace
from pathlib import Path

import pandas as pd

from pipeline.alarms import firing_power, raise_alarms
from pipeline.errors import InputError
from pipeline.recordings.corpus import existing_folder
from pipeline.recordings.history import missing_seizures, read_history, read_seizures
from pipeline.recordings.patients_table import sop_of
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
    """One run for each patient, by the name of the patient's folder.

    Without `sop_minutes`, each patient's comes from the cohort's `patients` table.
    """
    path = existing_folder(path).resolve()
    if find_table(path, "output"):
        folders = [path]
    else:
        children = sorted(p for p in path.iterdir() if p.is_dir() and not p.name.startswith((".", "__")))
        folders = [p for p in children if find_table(p, "output") or find_table(p, "seizures")]
    if not folders:
        raise InputError(f"{path} has no output table, and no patient folder with one. Add output.csv.")
    runs = {}
    for folder in folders:
        sop = sop_of(folder) if sop_minutes is None else sop_minutes
        if sop is None:
            raise InputError(
                f"{folder}: the preictal period of this patient is not given. Give --sop MINUTES, or a patients "
                "table with the columns “patient” and “sop_minutes”."
            )
        own = replace(settings or Settings(), sop_grid=(sop,))
        runs[folder.name] = _read_output(folder, own, date_order, keep_unrecorded)
    return runs


def _read_output(folder: Path, settings: Settings, date_order: DateOrder | None, keep_unrecorded: bool) -> Run:
    path = find_table(folder, "output")
    if path is None:
        raise InputError(f"{folder} has seizures but no output table. Add output.csv, or move the folder away.")
    table = read_output_table(path, date_order)
    listed = find_table(folder, "seizures")
    if listed is None:
        raise missing_seizures(folder)
    history = read_history(folder, read_seizures(listed, date_order), date_order)
    timeline = Timeline(table.times, table.window_seconds, history)
    training = tuple(seizure for seizure in history.seizures if seizure.onset < timeline.start)
    if not keep_unrecorded:
        refuse_unrecorded(listed, [s for s in far_from_windows(timeline, settings) if s not in training], timeline)
    (sop,) = settings.sop_grid
    power = table.firing_power
    if power is None:
        assert table.positive is not None
        power = firing_power(timeline, table.positive, sop)
    return Run(
        timeline=timeline,
        settings=settings,
        sop_minutes=sop,
        firing_power=power,
        alarm=raise_alarms(timeline, power, sop, settings) if table.alarm is None else table.alarm,
        training_onsets=tuple(seizure.onset for seizure in training),
        data_checksum=checksum(file_checksum(path), str(timeline.start), history.to_json()),
    )


def write_output(run: Run, folder: Path) -> None:
    """A new patient folder that `read_outputs` reads back, so that a run made in Python can join a study."""
    history, start = run.timeline.history, run.timeline.start
    seizures = [s for s in history.seizures if s.onset >= start or s.onset in run.training_onsets]
    tables = {
        "output": pd.DataFrame({"time": run.timeline.times, "firing_power": run.firing_power, "alarm": run.alarm}),
        "seizures": pd.DataFrame([(s.onset, s.end, s.type) for s in seizures], columns=["onset", "end", "type"]),
        "patients": pd.DataFrame({"patient": [folder.name], "sop_minutes": [run.sop_minutes]}),
    }
    if not history.vigilance_estimated:
        tables["vigilance"] = pd.DataFrame(map(astuple, history.vigilance), columns=["start", "end", "state"])
    with new_folder(folder) as draft:
        for name, table in tables.items():
            if len(table) or name == "seizures":
                table.to_parquet(draft / f"{name}.parquet")
