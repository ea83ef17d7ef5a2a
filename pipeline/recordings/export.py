"""A piece of a patient's EEG as an EDF file that says nothing about who or which day it is."""

import math
from datetime import datetime
from fractions import Fraction

import edfio
import numpy as np

from pipeline.clock import Time, iso, seconds_between
from pipeline.errors import InputError
from pipeline.patient import Patient
from pipeline.recordings.edf import SIMULATED_TRANSDUCER

MAX_SAMPLES = 2**26


def excerpt_as_edf(patient: Patient, start: Time, end: Time) -> bytes:
    """Unfiltered, with the time of day. What was not recorded is zero, under an annotation."""
    eeg, start = patient.eeg(), start.astype("datetime64[s]").astype(start.dtype)
    rates = eeg.extraction.rates.values()
    record = math.lcm(*(Fraction(rate).limit_denominator(1000).denominator for rate in rates))
    length = math.ceil(seconds_between(start, end) / record) * record
    if length * sum(rates) > MAX_SAMPLES:
        raise InputError(
            f"At most {MAX_SAMPLES / sum(rates) / 60:.0f} min of this EEG can be saved. Mark a shorter moment."
        )
    excerpt = eeg.excerpt(start, length, patient.timeline.end, filtered=False)
    signals = []
    for name, (rate, values) in excerpt.items():
        reach = math.ceil(np.abs(np.nan_to_num(values)).max()) + 1
        signals.append(
            edfio.EdfSignal(
                np.nan_to_num(values),
                rate,
                label=name.encode("ascii", "replace").decode()[:16],
                physical_dimension="uV",
                physical_range=(-reach, reach),
                transducer_type=SIMULATED_TRANSDUCER if patient.origin.simulated else "",
            )
        )
    notes = [
        edfio.EdfAnnotation(onset, None, "Seizure onset")
        for seizure in patient.timeline.history.seizures
        if 0 <= (onset := seconds_between(start, seizure.onset)) < length
    ]
    fastest = max(rates)
    missing = np.isnan([values for rate, values in excerpt.values() if rate == fastest]).all(axis=0)
    edges = (np.flatnonzero(np.diff(missing, prepend=False, append=False)) / fastest).tolist()
    notes += [edfio.EdfAnnotation(a, b - a, "Not recorded") for a, b in zip(edges[::2], edges[1::2], strict=True)]
    return edfio.Edf(signals, starttime=datetime.fromisoformat(iso(start)).time(), annotations=notes).to_bytes()
