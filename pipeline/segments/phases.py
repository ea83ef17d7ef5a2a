"""Cutting normal, pre-seizure, seizure and post-seizure segments from stored patients."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.clock import minutes, seconds
from pipeline.errors import InputError
from pipeline.patient import Patient
from pipeline.progress import Progress, silent, within
from pipeline.segments.data import MOST_VALUES, Rows, Segments, Values
from pipeline.segments.tables import PHASES
from pipeline.timeline import Timeline

AROUND_MINUTES = 30
NORMAL_MINUTES = 120
"""Normal EEG is at least this far from every seizure."""
ASSUMED_SECONDS = 30
"""Of a seizure without an end."""
PER_PHASE = 40
"""The most windows of one phase around one seizure. They are evenly spread."""
NORMAL, BEFORE, DURING, AFTER = range(4)


def phases_of(timeline: Timeline) -> tuple[Rows, Rows, Rows]:
    """The chosen windows, the phase of each, and its nearest seizure. A window in two phases is in neither."""
    ends, starts = timeline.times, timeline.times - seconds(timeline.window_seconds)
    near, around = minutes(NORMAL_MINUTES), minutes(AROUND_MINUTES)
    marks = np.zeros((4, len(ends)), dtype=bool)
    marks[NORMAL], touched = True, np.zeros(len(ends), dtype=bool)
    seizures = timeline.history.seizures
    for seizure in seizures:
        onset, end = seizure.onset, seizure.onset + seconds(ASSUMED_SECONDS) if seizure.end is None else seizure.end
        marks[NORMAL] &= (ends <= onset - near) | (starts >= end + near)
        marks[BEFORE] |= (starts >= onset - around) & (ends <= onset)
        marks[DURING] |= (starts >= onset) & (ends <= end)
        marks[AFTER] |= (starts >= end) & (ends <= end + around)
        touched |= (ends > onset) & (starts < end)
    marks[[BEFORE, AFTER]] &= ~touched
    onsets = np.array([seizure.onset for seizure in seizures], dtype=ends.dtype)
    nearest = np.searchsorted(onsets[:-1] + np.diff(onsets) / 2, ends)
    phase = np.where(marks.sum(axis=0) == 1, marks.argmax(axis=0), -1)
    chosen = []
    for seizure_number in range(max(len(seizures), 1)):
        for number in range(len(PHASES)):
            own = np.flatnonzero((phase == number) & (nearest == seizure_number))
            chosen.append(own[np.linspace(0, len(own) - 1, min(len(own), PER_PHASE)).astype(int)])
    rows = np.sort(np.concatenate(chosen))
    return rows, phase[rows], nearest[rows]


def cut_phases(patients: Sequence[Patient], progress: Progress = silent) -> Segments:
    """Several patients are grouped by patient, and one by seizure. They keep the channels or columns that all have."""
    if len({(p.timeline.window_seconds, p.origin.simulated) for p in patients}) > 1:
        raise InputError("These patients differ in their window length, or mix simulated and real data. Choose fewer.")
    rows, phases, nearest = zip(*(phases_of(patient.timeline) for patient in patients), strict=True)
    present, labels = np.unique(np.concatenate(phases), return_inverse=True)
    if DURING not in present and BEFORE not in present:
        raise InputError("No seizure of these patients, nor the time before one, was recorded. Choose others.")
    several = len(patients) > 1
    found: dict[str, Any] = {
        "layout": "four phases",
        "classes": [PHASES[number] for number in present],
        "labels": labels,
        "seizure": np.flatnonzero(present == DURING).tolist(),
        "groups": np.repeat(np.arange(len(rows)), list(map(len, rows))) if several else nearest[0],
        "unit": "patient" if several else "seizure",
        "simulated": patients[0].origin.simulated,
        "warnings": [f"No window is in the phase “{name}”." for n, name in enumerate(PHASES) if n not in present],
    }
    if any(seizure.end is None for patient in patients for seizure in patient.timeline.history.seizures):
        found["warnings"].append(f"Seizures without an end were taken to last {ASSUMED_SECONDS} s.")
    raw = all(patient.has_eeg for patient in patients)
    own = [list(patient.channels if raw else patient.columns) for patient in patients]
    shared = [name for name in own[0] if all(name in each for each in own)]
    if not shared:
        raise InputError("These patients have no channel or feature in common. Choose others.")
    if not raw:
        features = [patient.features(shared)[chosen] for patient, chosen in zip(patients, rows, strict=True)]
        return Segments(columns=shared, features=np.vstack(features), **found)
    rate = min(max(patient.eeg().extraction.rates[name] for name in shared) for patient in patients)
    if len(labels) * len(shared) * rate * patients[0].timeline.window_seconds > MOST_VALUES:
        raise InputError(f"These segments would hold over {MOST_VALUES:,} samples. Choose fewer patients.")
    signals = [
        window
        for done, (patient, chosen) in enumerate(zip(patients, rows, strict=True))
        for window in _signals(patient, chosen, shared, rate, within(progress, done, len(patients)))
    ]
    return Segments.of_signals(np.stack(signals), shared, rate, **found)


def _signals(patient: Patient, rows: Rows, channels: list[str], rate: float, progress: Progress) -> list[Values]:
    """Windows that lie close together are read in one go."""
    eeg, signals = patient.eeg(), list[Values]()
    for close in filter(len, np.split(rows, np.flatnonzero(np.diff(rows) > 12) + 1)):
        stretch = np.concatenate(list(eeg.windows(range(close[0], close[-1] + 1), channels, rate)))
        signals += list(stretch[close - close[0]].transpose(0, 2, 1))
        progress(len(signals) / len(rows))
    return signals
