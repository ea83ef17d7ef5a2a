"""The forecast view: a seizure counts if a warning is on at any time in its preictal period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, Times, minutes
from pipeline.periods import Periods

CIRCADIAN_MINUTES = 30


@dataclass(frozen=True)
class Forecast:
    forecast: int
    sensitivity: float | None
    warning_hours: float
    time_in_warning: float

    @classmethod
    def of(cls, periods: Periods, warning: NDArray[np.bool_]) -> "Forecast":
        hits = sum(bool(warning[periods.preictal_rows(seizure)].any()) for seizure in periods.targets)
        sensitivity = hits / len(periods.targets) if periods.targets else None
        return cls(hits, sensitivity, periods.timeline.hours_of(int(warning.sum())), float(warning.mean()))


def circadian_warning(times: Times, training_onsets: Sequence[Time]) -> NDArray[np.bool_]:
    """On from 30 min before to 30 min after the time of day of each training onset."""
    reach, warning = minutes(CIRCADIAN_MINUTES), np.zeros(len(times), dtype=bool)
    for onset in training_onsets:
        warning |= (times - onset + reach) % minutes(24 * 60) <= 2 * reach
    return warning
