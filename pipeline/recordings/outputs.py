"""The output of someone else's model, for one patient or a cohort, as runs."""

import re
from dataclasses import replace
from pathlib import Path

from pipeline.alarms import firing_power, raise_alarms
from pipeline.errors import InputError
from pipeline.recordings.folders import existing_folder, far_from_windows, refuse_unrecorded
from pipeline.recordings.history import read_history
from pipeline.recordings.window_tables import read_output_table
from pipeline.run import Run
from pipeline.settings import LONGEST_PERIOD_MINUTES, Settings
from pipeline.storage import checksum, file_checksum
from pipeline.tables import DateOrder, find_table, read_table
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
    listing = None
    if sop_minutes is None:
        listing = find_table(path, "patients") or find_table(folders[0].parent, "patients")
    sops = _listed_sops(listing) if listing else {}
    runs = {}
    for folder in folders:
        sop = sops.get(_patient_key(folder.name)) if sop_minutes is None else sop_minutes
        if sop is None:
            raise InputError(
                f"{listing or folder} does not give the preictal period of patient {folder.name}. Give --sop "
                "MINUTES, or a patients table with the columns “patient” and “sop_minutes”."
            )
        own = replace(settings or Settings(), sop_grid=(sop,))
        runs[folder.name] = _read_output(folder, own, date_order, keep_unrecorded)
    return runs


def _patient_key(name: str) -> str:
    """Spreadsheets drop the zeros of `007` and group the digits of `8902`, and people vary letter case."""
    name = name.strip().casefold()
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", name):
        return re.sub(r"\D", "", name)
    return name.removesuffix(".0").lstrip("0")


def _listed_sops(path: Path) -> dict[str, float]:
    table = read_table(path, ["patient", "sop_minutes"], text=True)
    values = table.numbers("sop_minutes")
    table.refuse((values < 1) | (values > LONGEST_PERIOD_MINUTES), "sop_minutes", "is not 1 minute to 7 days.")
    sops: dict[str, float] = {}
    for row, (name, sop) in enumerate(zip(table.texts("patient"), values.tolist(), strict=True)):
        if sop > 0 and sops.setdefault(_patient_key(name), sop) != sop:
            raise table.error(row, "patient", "is listed twice, with different periods. Remove one row.")
    return sops


def _read_output(folder: Path, settings: Settings, date_order: DateOrder | None, keep_unrecorded: bool) -> Run:
    path = find_table(folder, "output")
    if path is None:
        raise InputError(f"{folder} has seizures but no output table. Add output.csv, or move the folder away.")
    table = read_output_table(path, date_order)
    history = read_history(folder, date_order)
    timeline = Timeline(table.times, table.window_seconds, history)
    training = tuple(seizure for seizure in history.seizures if seizure.onset < timeline.start)
    if not keep_unrecorded:
        refuse_unrecorded(folder, [s for s in far_from_windows(timeline, settings) if s not in training], timeline)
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
