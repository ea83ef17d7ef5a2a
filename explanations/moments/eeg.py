"""A page of EEG in a clinical montage. matplotlib draws it here, and the viewer draws the same data."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from explanations.drawing import palette
from explanations.methods import moments
from pipeline.clock import Time, plain, seconds, seconds_between
from pipeline.errors import InputError
from pipeline.patient import Patient
from pipeline.predictors.protocol import Floats
from pipeline.recordings.channels import is_electrode
from pipeline.run import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MONTAGES = {"recorded": "As recorded", "bipolar": "Longitudinal bipolar", "average": "Average reference"}
MAX_POINTS = 4000
_CHAINS = ("Fp1 F7 T7 P7 O1", "Fp2 F8 T8 P8 O2", "Fp1 F3 C3 P3 O1", "Fp2 F4 C4 P4 O2", "Fz Cz Pz")


@dataclass(frozen=True, eq=False)
class Trace:
    name: str
    rate: float
    values: Floats
    """In µV. NaN was not recorded."""


@dataclass(frozen=True, eq=False)
class Page:
    start: Time
    seconds: float
    montage: str
    traces: list[Trace]
    marks: list[tuple[float, str]]
    """Seconds into the page, and what happened then."""

    def draw(self) -> "Figure":
        from explanations.drawing.figures import new_figure, wrapped

        figure = new_figure(10, 1.6 + 0.32 * max(len(self.traces), 6))
        axes = figure.subplots()
        sizes = [np.nanquantile(np.abs(t.values), 0.99) for t in self.traces if not np.isnan(t.values).all()]
        wanted = 2.2 * np.quantile(sizes or [0], 0.75)
        spacing = next((step for step in (20, 50, 70, 100, 150, 200, 300, 500, 1000) if step >= wanted), 2000)
        for row, trace in enumerate(self.traces):
            x = np.arange(len(trace.values)) / trace.rate
            axes.plot(x, row + (trace.values / spacing).clip(-3, 3), color=palette.INK, linewidth=0.5)
        for second, label in self.marks:
            axes.axvline(second, color=palette.MUTED, linestyle="--", linewidth=1)
            axes.annotate(
                wrapped(label, 30), (second, 1), (0, 3), ("data", "axes fraction"), "offset points", ha="center"
            )
        axes.set_yticks(range(len(self.traces)), [wrapped(trace.name, 18) for trace in self.traces])
        axes.set(xlim=(0, self.seconds), ylim=(len(self.traces) - 0.3, -0.7))
        axes.set_xlabel(
            f"Seconds after {plain(self.start)}. {self.montage}; traces are {spacing} µV apart, negative up."
        )
        axes.grid(axis="x")
        return figure


def page(patient: Patient, start: Time, length: float, montage: str = "recorded", run: Run | None = None) -> Page:
    """A montage that the channels do not allow falls back to the recorded one."""
    if montage not in MONTAGES or not 1 <= length <= 120:
        raise InputError(f"A page lasts 1 to 120 s, in one of these montages: {', '.join(MONTAGES)}.")
    signals = patient.eeg().excerpt(start, length, patient.timeline.end, filtered=True)
    traces = {name: Trace(name, rate, values) for name, (rate, values) in signals.items()}
    derived = [] if montage == "recorded" else _derived(traces, montage)
    history = patient.timeline.history
    happened = [(s.onset, "Seizure onset") for s in history.seizures] + [(e.start, e.label) for e in history.events]
    happened += [(alarm.time, "Alarm") for alarm in run.outcomes.alarms] if run else []
    marks = [(at, label) for time, label in happened if 0 <= (at := seconds_between(start, time)) < length]
    shown = [_thinned(trace) for trace in derived or traces.values()]
    return Page(start, length, MONTAGES[montage if derived else "recorded"], shown, marks)


def _derived(traces: dict[str, Trace], montage: str) -> list[Trace]:
    rate = max(trace.rate for trace in traces.values())
    plain_ones = {n: t.values for n, t in traces.items() if is_electrode(n) and "-" not in n and t.rate == rate}
    if montage == "average":
        present = [values for values in plain_ones.values() if not np.isnan(values).all()]
        mean = np.mean(present, axis=0) if len(present) > 1 else None
        return [] if mean is None else [Trace(f"{n}-avg", rate, values - mean) for n, values in plain_ones.items()]
    found = []
    for chain in map(str.split, _CHAINS):
        found += [traces[f"{a}-{b}"] for a, b in pairwise(chain) if f"{a}-{b}" in traces]
        pairs = pairwise(name for name in chain if name in plain_ones)
        found += [Trace(f"{a}-{b}", rate, plain_ones[a] - plain_ones[b]) for a, b in pairs]
    return found


def _thinned(trace: Trace) -> Trace:
    """Each run of samples becomes its lowest and highest, so that no spike is lost."""
    values, step = trace.values, -(-2 * len(trace.values) // MAX_POINTS)
    if step <= 2:
        return Trace(trace.name, trace.rate, values.round(1))
    firsts = np.arange(0, len(values), step)
    both = np.column_stack([np.minimum.reduceat(values, firsts), np.maximum.reduceat(values, firsts)])
    return Trace(trace.name, 2 * trace.rate / step, both.ravel().round(1))


def start_for(run: Run, moment: moments.Moment, length: float = 10) -> Time:
    """The whole second that puts the moment's key window in the middle of a page."""
    middle = run.timeline.times[moment.key_row(run)] - seconds(run.timeline.window_seconds / 2)
    return (middle - seconds(length / 2)).astype("datetime64[s]").astype(middle.dtype)


def explain(run: Run, moment: moments.Moment | None, patient: Patient) -> Page:
    return page(patient, start_for(run, moments.or_first(run, moment)), 10, "bipolar", run)
