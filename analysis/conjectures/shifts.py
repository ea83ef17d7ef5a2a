"""Whether interictal Firing Power goes with something else, judged against circular shifts of one along the other."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from analysis.chance.surrogates import SIGNIFICANCE
from analysis.conjectures.finding import Finding
from pipeline.alarms import firing_power
from pipeline.clock import after
from pipeline.periods import Phase
from pipeline.run import Run
from pipeline.timeline import Span

Floats = NDArray[np.float64]
BLOCKS = 8
FEWEST_HOURS = 6


@dataclass(frozen=True)
class Dependence:
    effect: float
    """How much higher Firing Power is where the exposure is 1 than where it is 0."""
    interval: list[float] | None
    """From a jackknife over eight blocks of time. None if one of them holds all of the exposure."""
    p_value: float | None
    """None if the effect is under the margin."""
    p_within: float | None
    """That the effect is under the margin."""
    chance: float
    """The share of shifts that would pass."""

    def as_finding(self, measure: str, *sentences: str) -> Finding:
        supported, refuted, needs = sentences
        evidence = self.effect, self.interval, self.p_value, self.p_within
        return Finding(measure, *evidence, supported, refuted, needs, chance=self.chance)


def inside(run: Run, spans: list[Span]) -> NDArray[np.bool_]:
    marked = np.zeros(len(run.timeline.times), dtype=bool)
    for span in spans:
        marked[after(run.timeline.times, span.start, span.end)] = True
    return marked


def remembered(run: Run, marked: NDArray[np.bool_]) -> Floats:
    """The marked share of the windows that Firing Power remembers."""
    return firing_power(run.timeline, marked, run.sop_minutes) / _recorded(run)


def _recorded(run: Run) -> Floats:
    """A gap pulls Firing Power and every share down together, so all are divided by this."""
    return firing_power(run.timeline, np.ones(len(run.alarm), dtype=bool), run.sop_minutes)


def dependence(
    run: Run, exposure: Floats, margin: float, *, either_way: bool = False, sharp: bool = False, tries: int = 1
) -> Dependence | None:
    """None if too little is known. NaN in `exposure` is unknown, and the p-value allows for `tries` such tests.

    Two daily rhythms line up again every 24 h, so shifts cannot tell whether one follows the other. `sharp` judges by
    the moments at which the exposure changes instead.
    """
    recorded = _recorded(run)
    kept = (run.periods.phase == Phase.INTERICTAL) & ~np.isnan(exposure) & (recorded > 0.5)
    power, x = np.minimum(run.firing_power / recorded, 1)[kept], exposure[kept]
    if run.timeline.hours_of(len(x)) < FEWEST_HOURS or np.ptp(x) < 0.5:
        return None
    effects = _shifted(power, x) / (len(x) * x.var())
    joined = np.diff(np.flatnonzero(kept)) == 1
    statistic = _shifted(np.append(np.diff(power) * joined, 0), np.append(np.diff(x) * joined, 0)) if sharp else effects
    if either_way:
        statistic, sizes = statistic * np.sign(effects), np.abs(effects)
    else:
        sizes = effects
    p_values = (1 - np.searchsorted(np.sort(statistic), statistic - 1e-9) / len(x)) * tries
    passing = (sizes >= margin) & (p_values < SIGNIFICANCE)
    effect, error = float(effects[0]), _jackknife(power, x)
    reach = None if error is None else float(stdtrit(BLOCKS - 1, 0.975)) * error
    return Dependence(
        effect=effect,
        interval=None if reach is None else [effect - reach, effect + reach],
        p_value=min(float(p_values[0]), 1.0) if sizes[0] >= margin else None,
        p_within=None if error is None else float(stdtr(BLOCKS - 1, (sizes[0] - margin) / error)),
        chance=float(passing.mean()),
    )


def _shifted(power: Floats, x: Floats) -> Floats:
    """The sum of products of the two, centred, at every circular shift."""
    return np.fft.irfft(np.fft.rfft(power - power.mean()) * np.fft.rfft(x - x.mean()).conj(), len(x))


def _jackknife(power: Floats, x: Floats) -> float | None:
    block, slopes = np.arange(len(x)) * BLOCKS // len(x), []
    for left_out in range(BLOCKS):
        rest = block != left_out
        if np.ptp(x[rest]) < 0.5:
            return None
        slopes.append(np.mean(power[rest] * (x[rest] - x[rest].mean())) / x[rest].var())
    return max(float(np.std(slopes)) * (BLOCKS - 1) ** 0.5, 1e-9)
