"""This module cuts normal, pre-seizure, seizure and post-seizure segments from stored patients."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pipeline.clock import minutes, seconds
from pipeline.errors import InputError
from pipeline.patient import Patient
from pipeline.progress import Progress, silent, within
from pipeline.segments.data import MOST_VALUES, PHASES, Rows, Segments, Values
from pipeline.timeline import Timeline

AROUND_MINUTES = 30
"""The pre-seizure and the post-seizure phase each last this long."""
NORMAL_MINUTES = 120
"""Normal EEG is at least this far from every seizure."""
ASSUMED_SECONDS = 30
"""A seizure without an end is taken to last this long."""
PER_PHASE = 40
"""At most this many windows, evenly spread, are taken from one phase of one seizure."""
NORMAL, BEFORE, DURING, AFTER = range(4)
_NO_PHASE = -1
_ROWS_READ_TOGETHER = 12
"""Windows that are at most this many rows apart are read in one go."""


def cut_phases(patients: Sequence[Patient], progress: Progress = silent) -> Segments:
    """Cut labelled segments of the four phases from stored patients. Each segment is one of a patient's windows.

    Args:
        patients: The patients. The segments of several are grouped by patient, and those of one by seizure.
        progress: Receives the finished share of the work.

    Returns:
        Segments with the signals of the channels that all the patients have. If any patient has no raw EEG, they have
        the stored features that all the patients have instead.

    Raises:
        InputError: If the patients do not go together, or none of their seizures was recorded.
    """
    if len({(patient.timeline.window_seconds, patient.origin.simulated) for patient in patients}) > 1:
        raise InputError("These patients differ in their window length, or mix simulated and real data. Choose fewer.")
    rows, phases, nearest_seizures = zip(*(phases_of(patient.timeline) for patient in patients), strict=True)
    labelling = _labelling(patients, phases, nearest_seizures)
    if not all(patient.has_eeg for patient in patients):
        columns = _shared([patient.columns for patient in patients])
        features = [patient.features(columns)[chosen] for patient, chosen in zip(patients, rows, strict=True)]
        return Segments(columns=columns, features=np.vstack(features), **labelling)

    channels = _shared([patient.channels for patient in patients])
    rate = min(_highest_rate(patient, channels) for patient in patients)
    if sum(map(len, rows)) * len(channels) * rate * patients[0].timeline.window_seconds > MOST_VALUES:
        raise InputError(f"These segments would hold over {MOST_VALUES:,} samples. Choose fewer patients.")
    signals = []
    for done, (patient, chosen) in enumerate(zip(patients, rows, strict=True)):
        signals += _signals(patient, chosen, channels, rate, within(progress, done, len(patients)))
    return Segments.of_signals(np.stack(signals), channels, rate, **labelling)


def phases_of(timeline: Timeline) -> tuple[Rows, Rows, Rows]:
    """Choose the windows that become segments. Return their rows, their phases and their nearest seizures' numbers."""
    phase = _phase_of_each_window(timeline)
    onsets = np.array([seizure.onset for seizure in timeline.history.seizures], dtype=timeline.times.dtype)
    midpoints = onsets[:-1] + np.diff(onsets) / 2
    nearest_seizure = np.searchsorted(midpoints, timeline.times)
    chosen = []
    for seizure_number in range(max(len(onsets), 1)):
        for phase_number in range(len(PHASES)):
            candidates = np.flatnonzero((phase == phase_number) & (nearest_seizure == seizure_number))
            evenly_spread = np.linspace(0, len(candidates) - 1, min(len(candidates), PER_PHASE)).astype(int)
            chosen.append(candidates[evenly_spread])
    rows = np.sort(np.concatenate(chosen))
    return rows, phase[rows], nearest_seizure[rows]


def _phase_of_each_window(timeline: Timeline) -> Rows:
    """Return the phase that each window lies wholly in, or `_NO_PHASE` if it lies in none or in two."""
    ends = timeline.times
    starts = ends - seconds(timeline.window_seconds)
    normal_distance = minutes(NORMAL_MINUTES)
    around = minutes(AROUND_MINUTES)
    in_phase = np.zeros((len(PHASES), len(ends)), dtype=bool)
    in_phase[NORMAL] = True
    touches_seizure = np.zeros(len(ends), dtype=bool)
    for seizure in timeline.history.seizures:
        onset = seizure.onset
        end = onset + seconds(ASSUMED_SECONDS) if seizure.end is None else seizure.end
        in_phase[NORMAL] &= (ends <= onset - normal_distance) | (starts >= end + normal_distance)
        in_phase[BEFORE] |= (starts >= onset - around) & (ends <= onset)
        in_phase[DURING] |= (starts >= onset) & (ends <= end)
        in_phase[AFTER] |= (starts >= end) & (ends <= end + around)
        touches_seizure |= (ends > onset) & (starts < end)
    in_phase[[BEFORE, AFTER]] &= ~touches_seizure
    return np.where(in_phase.sum(axis=0) == 1, in_phase.argmax(axis=0), _NO_PHASE)


def _labelling(patients: Sequence[Patient], phases: Sequence[Rows], nearest_seizures: Sequence[Rows]) -> dict[str, Any]:
    """Return the fields of `Segments` that describe the classes and groups, given each patient's chosen windows."""
    present, labels = np.unique(np.concatenate(phases), return_inverse=True)
    if DURING not in present and BEFORE not in present:
        raise InputError("No seizure of these patients, nor the time before one, was recorded. Choose others.")
    if len(patients) > 1:
        unit = "patient"
        groups = np.repeat(np.arange(len(patients)), list(map(len, phases)))
    else:
        unit = "seizure"
        groups = nearest_seizures[0]
    warnings = [f"No window is in the phase “{name}”." for number, name in enumerate(PHASES) if number not in present]
    if any(seizure.end is None for patient in patients for seizure in patient.timeline.history.seizures):
        warnings.append(f"Seizures without an end were taken to last {ASSUMED_SECONDS} s.")
    return {
        "layout": "four phases",
        "classes": [PHASES[number] for number in present],
        "labels": labels,
        "seizure": np.flatnonzero(present == DURING).tolist(),
        "groups": groups,
        "unit": unit,
        "simulated": patients[0].origin.simulated,
        "warnings": warnings,
    }


def _shared(names_by_patient: Sequence[Sequence[str]]) -> list[str]:
    """Return the channels or columns that every patient has, in the first patient's order."""
    shared = [name for name in names_by_patient[0] if all(name in names for names in names_by_patient)]
    if not shared:
        raise InputError("These patients have no channel or feature in common. Choose others.")
    return shared


def _highest_rate(patient: Patient, channels: list[str]) -> float:
    rates = patient.eeg().extraction.rates
    return max(rates[channel] for channel in channels)


def _signals(patient: Patient, rows: Rows, channels: list[str], rate: float, progress: Progress) -> list[Values]:
    """Read the patient's windows at the sorted `rows`, each in the shape (channels, samples)."""
    eeg = patient.eeg()
    signals: list[Values] = []
    if not len(rows):
        return signals
    breaks = np.flatnonzero(np.diff(rows) > _ROWS_READ_TOGETHER) + 1
    for neighbours in np.split(rows, breaks):
        blocks = eeg.windows(range(neighbours[0], neighbours[-1] + 1), channels, rate)
        stretch = np.concatenate(list(blocks))
        signals += list(stretch[neighbours - neighbours[0]].transpose(0, 2, 1))
        progress(len(signals) / len(rows))
    return signals
