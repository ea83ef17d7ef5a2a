"""This module saves a piece of a patient's EEG as an EDF file that says nothing about who or which day it is."""

import math
from collections.abc import Iterable
from datetime import datetime
from fractions import Fraction

import edfio
import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, iso, seconds_between
from pipeline.errors import InputError
from pipeline.patient import Patient
from pipeline.recordings.edf import SIMULATED_TRANSDUCER

MAX_SAMPLES = 2**26
_LABEL_CHARACTERS = 16


def excerpt_as_edf(patient: Patient, start: Time, end: Time) -> bytes:
    """Return the unfiltered EEG from `start` to `end` as the bytes of an EDF+ file.

    The span is widened to whole seconds and data records. The file keeps the time of day but not the date. Seizure
    onsets are annotated, and time that was not recorded is zero, under an annotation.

    Raises:
        InputError: If the file would hold more than `MAX_SAMPLES` samples.
    """
    eeg = patient.eeg()
    start = start.astype("datetime64[s]").astype(start.dtype)
    rates = eeg.extraction.rates.values()
    record_seconds = _shortest_record_seconds(rates)
    duration = math.ceil(seconds_between(start, end) / record_seconds) * record_seconds
    if duration * sum(rates) > MAX_SAMPLES:
        raise InputError(
            f"At most {MAX_SAMPLES / sum(rates) / 60:.0f} min of this EEG can be saved. Mark a shorter moment."
        )

    excerpt = eeg.excerpt(start, duration, patient.timeline.end, filtered=False)
    simulated = patient.origin.simulated
    signals = [_as_signal(name, rate, samples, simulated) for name, (rate, samples) in excerpt.items()]
    highest_rate = max(rates)
    fastest_channels = [samples for rate, samples in excerpt.values() if rate == highest_rate]
    annotations = _onset_annotations(patient, start, duration) + _gap_annotations(fastest_channels, highest_rate)
    time_of_day = datetime.fromisoformat(iso(start)).time()
    return edfio.Edf(signals, starttime=time_of_day, annotations=annotations).to_bytes()


def _shortest_record_seconds(rates: Iterable[float]) -> int:
    """Return the fewest whole seconds that hold a whole number of samples at every one of `rates`."""
    return math.lcm(*(Fraction(rate).limit_denominator(1000).denominator for rate in rates))


def _as_signal(name: str, rate: float, microvolts: NDArray[np.float64], simulated: bool) -> edfio.EdfSignal:
    """Return one channel as an EDF signal whose range just holds its samples. NaN becomes zero."""
    microvolts = np.nan_to_num(microvolts)
    limit = math.ceil(np.abs(microvolts).max()) + 1
    return edfio.EdfSignal(
        microvolts,
        rate,
        label=name.encode("ascii", "replace").decode()[:_LABEL_CHARACTERS],
        physical_dimension="uV",
        physical_range=(-limit, limit),
        transducer_type=SIMULATED_TRANSDUCER if simulated else "",
    )


def _onset_annotations(patient: Patient, start: Time, duration: float) -> list[edfio.EdfAnnotation]:
    """Return an annotation for each seizure that begins in the `duration` seconds from `start`."""
    onsets = [seconds_between(start, seizure.onset) for seizure in patient.timeline.history.seizures]
    return [edfio.EdfAnnotation(onset, None, "Seizure onset") for onset in onsets if 0 <= onset < duration]


def _gap_annotations(channels: list[NDArray[np.float64]], rate: float) -> list[edfio.EdfAnnotation]:
    """Return an annotation for each stretch in which all of `channels`, sampled at `rate` Hz, are NaN."""
    missing = np.isnan(channels).all(axis=0)
    changes = np.flatnonzero(np.diff(missing, prepend=False, append=False))
    gaps = (changes / rate).reshape(-1, 2).tolist()  # The changes alternate: a gap starts, and then it ends.
    return [edfio.EdfAnnotation(start, end - start, "Not recorded") for start, end in gaps]
