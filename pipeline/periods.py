"""This module finds the lead seizures, and labels each window as preictal, interictal or excluded."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, after, between, minutes, plain
from pipeline.errors import InputError
from pipeline.settings import Settings
from pipeline.timeline import Seizure, Span, Timeline

_MOST_ONSETS_LISTED = 5


class Phase(IntEnum):
    """A window's phase is its label in training and scoring. An excluded window is used for neither."""

    INTERICTAL = 0
    PREICTAL = 1
    EXCLUDED = 2


def lead_seizures(seizures: Sequence[Seizure], settings: Settings) -> list[Seizure]:
    """Return the seizures that start at least `settings.lead_hours` after every earlier seizure is over."""
    lead = []
    earliest_lead_onset = None
    for seizure in seizures:
        if earliest_lead_onset is None or seizure.onset >= earliest_lead_onset:
            lead.append(seizure)
        cluster_end = seizure.last_moment + minutes(settings.lead_hours * 60)
        if earliest_lead_onset is None or cluster_end > earliest_lead_onset:
            earliest_lead_onset = cluster_end
    return lead


class Periods:
    """The periods label a timeline for one length of the preictal period.

    Attributes:
        sop: The seizure occurrence period, which is the length of the preictal period.
        sph: The seizure prediction horizon, which is the time between the preictal period and the onset.
        targets: The seizures that count: by default, the lead seizures with recorded preictal time. The time
            before any other seizure is excluded, since it is not free of seizures either.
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
        """Return the end of the postictal time after a seizure."""
        return seizure.last_moment + minutes(self.settings.postictal_minutes)

    def stretch_rows(self, seizure: Seizure) -> slice:
        """Return a seizure's stretch: the rows from the last postictal time to the end of its preictal period."""
        earlier_seizures = [other for other in self.timeline.history.seizures if other.onset < seizure.onset]
        start = max(map(self.excluded_until, earlier_seizures), default=self.timeline.start)
        return after(self.timeline.times, start, self.preictal(seizure).end)

    @cached_property
    def phase(self) -> NDArray[np.int8]:
        """The `Phase` of each window. Ictal and postictal time is excluded even within a preictal period."""
        times = self.timeline.times
        seizures = self.timeline.history.seizures
        phase = np.full(len(times), Phase.INTERICTAL, dtype=np.int8)
        for seizure in seizures:
            phase[self.preictal_rows(seizure)] = Phase.EXCLUDED
        for seizure in self.targets:
            phase[self.preictal_rows(seizure)] = Phase.PREICTAL
        for seizure in seizures:
            phase[after(times, seizure.onset - self.sph, self.excluded_until(seizure))] = Phase.EXCLUDED
        return phase


def split(timeline: Timeline, settings: Settings) -> tuple[tuple[Seizure, ...], int]:
    """Divide a timeline into a training period and the test period that follows it.

    The shortest preictal period decides which seizures count, so that every point of the search has the same ones.

    Returns:
        The training seizures, and the number of windows before the test period.

    Raises:
        InputError: If there are too few lead seizures to train on and have one left to test.
    """
    periods = Periods(timeline, settings, min(settings.sop_grid))
    needed = settings.training_seizures + 1
    if len(periods.targets) < needed:
        raise InputError(_too_few_seizures_message(periods, needed))
    training = periods.targets[: settings.training_seizures]
    training_rows = after(timeline.times, timeline.start, periods.excluded_until(training[-1]))
    return training, training_rows.stop


def _too_few_seizures_message(periods: Periods, needed: int) -> str:
    """Say how many seizures training needs, and why some of the patient's do not count."""
    seizures = periods.timeline.history.seizures
    lead = lead_seizures(seizures, periods.settings)
    message = (
        f"Training needs {needed} lead seizures with recorded preictal time ({needed - 1} to train and 1 "
        f"to test), and this patient has {len(periods.targets)}."
    )
    clustered = [seizure for seizure in seizures if seizure not in lead]
    if clustered:
        message += f" Less than {periods.settings.lead_hours:g} h after the seizure before: {_onsets(clustered)}."
    unrecorded = [seizure for seizure in lead if seizure not in periods.targets]
    if unrecorded:
        message += f" No recorded preictal time: {_onsets(unrecorded)}."
    return f"{message} Import a longer recording with more seizures."


def _onsets(seizures: Sequence[Seizure]) -> str:
    onsets = [plain(seizure.onset) for seizure in seizures[:_MOST_ONSETS_LISTED]]
    if len(seizures) > _MOST_ONSETS_LISTED:
        onsets.append("…")
    return ", ".join(onsets)
