"""In the forecast view, a seizure counts as forecast if a warning is on at any time in its preictal period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.clock import Time, Times, minutes
from pipeline.periods import Periods

CIRCADIAN_MINUTES = 30


@dataclass(frozen=True)
class Forecast:
    """A forecast's result says how many test seizures its warnings covered, and how much time they took."""

    forecast: int
    """The number of test seizures with a warning in their preictal period."""
    sensitivity: float | None
    """Their share of the test seizures, or None if there are no test seizures."""
    warning_hours: float
    time_in_warning: float
    """The share of the recorded time with a warning on."""

    @classmethod
    def of(cls, periods: Periods, warning: NDArray[np.bool_]) -> "Forecast":
        """Score `warning`, which says for each window of the periods whether a warning is on."""
        hits = sum(bool(warning[periods.preictal_rows(seizure)].any()) for seizure in periods.targets)
        return cls(
            forecast=hits,
            sensitivity=hits / len(periods.targets) if periods.targets else None,
            warning_hours=periods.timeline.hours_of(int(warning.sum())),
            time_in_warning=float(warning.mean()),
        )


def circadian_warning(times: Times, training_onsets: Sequence[Time]) -> NDArray[np.bool_]:
    """Return whether each time is within 30 min of the time of day of any training seizure's onset."""
    reach = minutes(CIRCADIAN_MINUTES)
    day = minutes(24 * 60)
    warning = np.zeros(len(times), dtype=bool)
    for onset in training_onsets:
        since_warning_began = (times - onset + reach) % day
        warning |= since_warning_began <= 2 * reach
    return warning
