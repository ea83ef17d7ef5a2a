"""A cohort's `patients` table: each patient's preictal period and clinical facts."""

import re
from pathlib import Path

import numpy as np

from pipeline.settings import LONGEST_PERIOD_MINUTES
from pipeline.tables import Table, find_table, read_table
from pipeline.timeline import ClinicalFacts

# Only these are kept. Any other column might hold a name or a date of birth.
FACTS = {
    "focus": ("focus", "seizure_focus", "localisation", "localization"),
    "side": ("side", "lateralisation", "lateralization"),
    "seizure_type": ("seizure_type", "seizure_types"),
}


def _key(name: str) -> str:
    """Spreadsheets drop the zeros of `007` and group the digits of `8902`, and people vary letter case."""
    name = name.strip().casefold()
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", name):
        return re.sub(r"\D", "", name)
    return name.removesuffix(".0").lstrip("0")


def _row_of(folder: Path) -> Table | None:
    """The folder's patient, from the table in that folder or beside it."""
    folder = folder.resolve()
    path = find_table(folder, "patients") or find_table(folder.parent, "patients")
    if path is None:
        return None
    table = read_table(path, ["patient"], text=True)
    names = table.texts("patient")
    exact = np.array([name == folder.name for name in names], dtype=bool)
    table.keep(exact if exact.any() else np.array([_key(name) == _key(folder.name) for name in names], dtype=bool))
    if len(set(zip(*map(table.texts, table.names), strict=True))) > 1:
        raise table.error(1, "patient", "is listed twice, with different values. Remove one row.")
    return table if len(table) else None


def sop_of(folder: Path) -> float | None:
    row = _row_of(folder)
    if row is None or not row.has_values("sop_minutes"):
        return None
    values = row.numbers("sop_minutes")
    row.refuse((values < 1) | (values > LONGEST_PERIOD_MINUTES), "sop_minutes", "is not 1 minute to 7 days.")
    return float(values[0])


def facts_of(folder: Path) -> ClinicalFacts:
    """Return what the patients table says about the folder's patient."""
    row = _row_of(folder)
    if row is None:
        return ClinicalFacts()
    return ClinicalFacts(
        **{fact: row.texts(key)[0] for fact, keys in FACTS.items() for key in keys if row.has_values(key)}
    )
