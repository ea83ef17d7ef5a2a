"""This module reads a cohort's `patients` table, which gives each patient's preictal period and clinical facts."""

import re
from pathlib import Path

import numpy as np

from pipeline.settings import LONGEST_PERIOD_MINUTES
from pipeline.tables import Table, find_table, read_table
from pipeline.timeline import ClinicalFacts

FACT_COLUMNS = {
    "focus": ("focus", "seizure_focus", "localisation", "localization"),
    "side": ("side", "lateralisation", "lateralization"),
    "seizure_type": ("seizure_type", "seizure_types"),
}
"""The columns that may give each clinical fact. No other is kept, since it might hold a name or a date of birth."""


def read_sop_minutes(folder: Path) -> float | None:
    """Return the preictal period (SOP) in minutes of the folder's patient, or None if no table gives it."""
    row = _patient_row(folder)
    if row is None or not row.has_values("sop_minutes"):
        return None
    values = row.numbers("sop_minutes")
    row.refuse((values < 1) | (values > LONGEST_PERIOD_MINUTES), "sop_minutes", "is not 1 minute to 7 days.")
    return float(values[0])


def read_facts(folder: Path) -> ClinicalFacts:
    """Return the clinical facts of the folder's patient. Those that no table gives are empty."""
    row = _patient_row(folder)
    if row is None:
        return ClinicalFacts()
    facts = {}
    for fact, columns in FACT_COLUMNS.items():
        for column in columns:
            if row.has_values(column):
                facts[fact] = row.texts(column)[0]
    return ClinicalFacts(**facts)


def _patient_row(folder: Path) -> Table | None:
    """Return the table in a patient's folder or beside it, cut down to that patient, or None if it lacks them."""
    folder = folder.resolve()
    path = find_table(folder, "patients") or find_table(folder.parent, "patients")
    if path is None:
        return None
    table = read_table(path, ["patient"], text=True)
    names = table.texts("patient")
    if folder.name in names:
        is_patient = [name == folder.name for name in names]
    else:
        is_patient = [_loose_name(name) == _loose_name(folder.name) for name in names]
    table.keep(np.array(is_patient, dtype=bool))
    if any(len(set(table.texts(column))) > 1 for column in table.names):
        raise table.error(1, "patient", "is listed twice, with different values. Remove one row.")
    return table if len(table) else None


def _loose_name(name: str) -> str:
    """Return a patient's name in a form that survives a spreadsheet.

    Spreadsheets drop the zeros of `007` and group the digits of `8902`, and people vary letter case.
    """
    name = name.strip().casefold()
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", name):
        return re.sub(r"\D", "", name)
    return name.removesuffix(".0").lstrip("0")
