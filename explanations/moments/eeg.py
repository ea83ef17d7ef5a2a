"""A page of EEG in a clinical montage. matplotlib draws it here, and the viewer draws the same data."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from matplotlib.figure import Figure

from explanations.drawing import palette
from explanations.drawing.figures import new_figure, wrapped
from explanations.methods import moments
from pipeline.clock import Time, plain, seconds, seconds_between
from pipeline.errors import InputError
from pipeline.patient import Patient
from pipeline.predictors.protocol import Floats
from pipeline.recordings.channels import is_electrode
from pipeline.run import Run

MONTAGES = {"recorded": "As recorded", "bipolar": "Longitudinal bipolar", "average": "Average reference"}
PAGE_SECONDS = 10
LONGEST_PAGE_SECONDS = 120
MAX_POINTS = 4000
"""A longer trace is thinned to about this many points."""
_BIPOLAR_CHAINS = (
    ("Fp1", "F7", "T7", "P7", "O1"),
    ("Fp2", "F8", "T8", "P8", "O2"),
    ("Fp1", "F3", "C3", "P3", "O1"),
    ("Fp2", "F4", "C4", "P4", "O2"),
    ("Fz", "Cz", "Pz"),
)
_SPACINGS_MICROVOLTS = (20, 50, 70, 100, 150, 200, 300, 500, 1000, 2000)
_MOST_ROWS_CROSSED = 3
"""A trace is cut off this many rows from its own."""


@dataclass(frozen=True, eq=False)
class Trace:
    """One channel of a page, sampled at `rate` Hz."""

    name: str
    rate: float
    values: Floats
    """The samples are in µV, and are NaN where nothing was recorded."""


@dataclass(frozen=True, eq=False)
class Page:
    """Some seconds of EEG, which are drawn one trace below another with negative up."""

    start: Time
    seconds: float
    montage: str
    traces: list[Trace]
    marks: list[tuple[float, str]]
    """Each mark is a number of seconds into the page, and what happened then."""

    def draw(self) -> Figure:
        figure = new_figure(10, 1.6 + 0.32 * max(len(self.traces), 6))
        axes = figure.subplots()
        spacing = self._spacing()
        for row, trace in enumerate(self.traces):
            elapsed = np.arange(len(trace.values)) / trace.rate
            deflection = (trace.values / spacing).clip(-_MOST_ROWS_CROSSED, _MOST_ROWS_CROSSED)
            axes.plot(elapsed, row + deflection, color=palette.INK, linewidth=0.5)
        for second, label in self.marks:
            axes.axvline(second, color=palette.MUTED, linestyle="--", linewidth=1)
            axes.annotate(
                wrapped(label, 30),
                xy=(second, 1),
                xycoords=("data", "axes fraction"),
                xytext=(0, 3),
                textcoords="offset points",
                ha="center",
            )
        axes.set_yticks(range(len(self.traces)), [wrapped(trace.name, 18) for trace in self.traces])
        axes.set(xlim=(0, self.seconds), ylim=(len(self.traces) - 0.3, -0.7))
        axes.set_xlabel(
            f"Seconds after {plain(self.start)}\n{self.montage}. The traces are {spacing} µV apart, and negative is up."
        )
        axes.grid(axis="x")
        return figure

    def _spacing(self) -> int:
        """Return the smallest usual spacing, in µV, at which three quarters of the traces stay within their rows."""
        peaks = [np.nanquantile(np.abs(trace.values), 0.99) for trace in self.traces if _has_samples(trace.values)]
        needed = 2.2 * np.quantile(peaks or [0], 0.75)
        for spacing in _SPACINGS_MICROVOLTS:
            if spacing >= needed:
                return spacing
        return _SPACINGS_MICROVOLTS[-1]


def page(patient: Patient, start: Time, length: float, montage: str = "recorded", run: Run | None = None) -> Page:
    """Read a page of a patient's filtered EEG.

    Args:
        patient: A patient who has raw EEG.
        start: When the page starts.
        length: How many seconds it lasts, from 1 to 120.
        montage: A key of `MONTAGES`. One that the patient's channels do not allow falls back to "recorded".
        run: A run whose alarms are marked, beside the seizures and events.

    Raises:
        InputError: The length or the montage is not one of those.
    """
    if montage not in MONTAGES or not 1 <= length <= LONGEST_PAGE_SECONDS:
        raise InputError(
            f"A page lasts 1 to {LONGEST_PAGE_SECONDS} s, in one of these montages: {', '.join(MONTAGES)}."
        )
    signals = patient.eeg().excerpt(start, length, patient.timeline.end, filtered=True)
    recorded = [Trace(name, rate, values) for name, (rate, values) in signals.items()]
    traces = _in_montage(recorded, montage)
    if not traces:
        traces = recorded
        montage = "recorded"
    thinned = [_thinned(trace) for trace in traces]
    return Page(start, length, MONTAGES[montage], thinned, _marks(patient, run, start, length))


def start_for(run: Run, moment: moments.Moment, length: float = PAGE_SECONDS) -> Time:
    """Return the whole second at which a page of `length` seconds has the moment's key window in its middle."""
    middle = run.timeline.times[moment.key_row(run)] - seconds(run.timeline.window_seconds / 2)
    start = middle - seconds(length / 2)
    return start.astype("datetime64[s]").astype(start.dtype)


def explain(run: Run, moment: moments.Moment | None, patient: Patient) -> Page:
    """Return a bipolar page around the key window of `moment`, or of the first moment that is proposed."""
    start = start_for(run, moments.or_first(run, moment))
    return page(patient, start, PAGE_SECONDS, "bipolar", run)


def _marks(patient: Patient, run: Run | None, start: Time, length: float) -> list[tuple[float, str]]:
    """Return the seizure onsets, events and alarms on a page, each with its seconds into the page."""
    history = patient.timeline.history
    instants = [(seizure.onset, "Seizure onset") for seizure in history.seizures]
    instants += [(event.start, event.label) for event in history.events]
    if run:
        instants += [(alarm.time, "Alarm") for alarm in run.outcomes.alarms]
    marks = [(seconds_between(start, time), label) for time, label in instants]
    return [(second, label) for second, label in marks if 0 <= second < length]


def _in_montage(recorded: list[Trace], montage: str) -> list[Trace]:
    """Return the traces of a montage, or none if the recorded channels do not allow it."""
    if montage == "recorded":
        return recorded
    rate = max(trace.rate for trace in recorded)
    # Only single electrodes that share the highest sampling rate can be subtracted from one another.
    electrodes = {
        trace.name: trace.values
        for trace in recorded
        if is_electrode(trace.name) and "-" not in trace.name and trace.rate == rate
    }
    if montage == "average":
        return _average_reference(electrodes, rate)
    return _longitudinal_bipolar(recorded, electrodes, rate)


def _average_reference(electrodes: dict[str, Floats], rate: float) -> list[Trace]:
    present = [values for values in electrodes.values() if _has_samples(values)]
    if len(present) < 2:
        return []
    average = np.mean(present, axis=0)
    return [Trace(f"{name}-avg", rate, values - average) for name, values in electrodes.items()]


def _longitudinal_bipolar(recorded: list[Trace], electrodes: dict[str, Floats], rate: float) -> list[Trace]:
    """Return each chain's pairs: those that were recorded as pairs, and those that single electrodes give.

    Where an electrode of a chain is absent, its two neighbours make a pair.
    """
    by_name = {trace.name: trace for trace in recorded}
    traces = []
    for chain in _BIPOLAR_CHAINS:
        pair_names = [f"{front}-{back}" for front, back in pairwise(chain)]
        traces += [by_name[name] for name in pair_names if name in by_name]
        present = [name for name in chain if name in electrodes]
        for front, back in pairwise(present):
            traces.append(Trace(f"{front}-{back}", rate, electrodes[front] - electrodes[back]))
    return traces


def _has_samples(values: Floats) -> bool:
    return not np.isnan(values).all()


def _thinned(trace: Trace) -> Trace:
    """Round a trace. In a long one, each run of samples becomes its lowest and highest, so that no spike is lost."""
    values = trace.values
    if len(values) <= MAX_POINTS:
        return Trace(trace.name, trace.rate, values.round(1))
    run_length = math.ceil(2 * len(values) / MAX_POINTS)
    firsts = np.arange(0, len(values), run_length)
    lowest_of_run = np.minimum.reduceat(values, firsts)
    highest_of_run = np.maximum.reduceat(values, firsts)
    extremes = np.column_stack([lowest_of_run, highest_of_run])
    return Trace(trace.name, 2 * trace.rate / run_length, extremes.ravel().round(1))
