"""Lead seizures, and which windows are preictal, interictal or excluded."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, after, between, minutes, plain
from pipeline.errors import InputError
from pipeline.settings import Settings
from pipeline.timeline import Seizure, Span, Timeline


class Phase(IntEnum):
    INTERICTAL = 0
    PREICTAL = 1
    EXCLUDED = 2


def lead_seizures(seizures: Sequence[Seizure], settings: Settings) -> list[Seizure]:
    """Those that start long enough after every earlier seizure is over."""
    lead = []
    free_from = None
    for seizure in seizures:
        if free_from is None or seizure.onset >= free_from:
            lead.append(seizure)
        ends = seizure.last_moment + minutes(settings.lead_hours * 60)
        free_from = ends if free_from is None else max(free_from, ends)
    return lead


class Periods:
    """A timeline labelled for one preictal length.

    `targets` are the seizures that count: by default, the lead seizures with recorded preictal
    time. The time before any other seizure is excluded, since it is not free of seizures either.
    """

    def __init__(
        self,
        timeline: Timeline,
        settings: Settings,
        sop_minutes: float,
        targets: Sequence[Seizure] | None = None,
    ) -> None:
        self.timeline = timeline
        self.settings = settings
        self.sop = minutes(sop_minutes)
        self.sph = minutes(settings.sph_minutes)
        if targets is None:
            lead = lead_seizures(timeline.history.seizures, settings)
            targets = [seizure for seizure in lead if timeline.times[self.preictal_rows(seizure)].size]
        self.targets = tuple(targets)

    def preictal(self, seizure: Seizure) -> Span:
        return Span(seizure.onset - self.sph - self.sop, seizure.onset - self.sph)

    def preictal_rows(self, seizure: Seizure) -> slice:
        span = self.preictal(seizure)
        return between(self.timeline.times, span.start, span.end)

    def excluded_until(self, seizure: Seizure) -> Time:
        return seizure.last_moment + minutes(self.settings.postictal_minutes)

    def stretch_rows(self, seizure: Seizure) -> slice:
        """From the first window after the previous seizure's excluded time to the preictal end."""
        earlier = [self.excluded_until(s) for s in self.timeline.history.seizures if s.onset < seizure.onset]
        return after(self.timeline.times, max(earlier, default=self.timeline.start), self.preictal(seizure).end)

    @cached_property
    def phase(self) -> NDArray[np.int8]:
        """The `Phase` of each window."""
        times, seizures = self.timeline.times, self.timeline.history.seizures
        phase = np.full(len(times), Phase.INTERICTAL, dtype=np.int8)
        for seizure in seizures:
            phase[self.preictal_rows(seizure)] = Phase.EXCLUDED
        for seizure in self.targets:
            phase[self.preictal_rows(seizure)] = Phase.PREICTAL
        for seizure in seizures:
            phase[after(times, seizure.onset - self.sph, self.excluded_until(seizure))] = Phase.EXCLUDED
        return phase


def split(timeline: Timeline, settings: Settings) -> tuple[tuple[Seizure, ...], int]:
    """The training seizures, and the number of windows before the test period.

    The shortest preictal period decides, so that every point of the search has the same seizures.
    """
    periods = Periods(timeline, settings, min(settings.sop_grid))
    needed = settings.training_seizures + 1
    if len(periods.targets) < needed:
        raise InputError(_too_few(periods, needed))
    training = periods.targets[: settings.training_seizures]
    return training, after(timeline.times, timeline.start, periods.excluded_until(training[-1])).stop


def _too_few(periods: Periods, needed: int) -> str:
    seizures, settings = periods.timeline.history.seizures, periods.settings
    lead = lead_seizures(seizures, settings)
    message = (
        f"Training needs {needed} lead seizures with recorded preictal time ({needed - 1} to train and 1 "
        f"to test), and this patient has {len(periods.targets)}."
    )
    for reason, unused in (
        (
            f"Less than {settings.lead_hours:g} h after the seizure before",
            [s for s in seizures if s not in lead],
        ),
        ("No recorded preictal time", [s for s in lead if s not in periods.targets]),
    ):
        if unused:
            listed = ", ".join(plain(s.onset) for s in unused[:5]) + (", …" if len(unused) > 5 else "")
            message += f" {reason}: {listed}."
    return f"{message} Import a longer recording with more seizures."
