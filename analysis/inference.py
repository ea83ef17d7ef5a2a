"""The standard tests and intervals, from statsmodels and `scipy.stats`, as plain Python numbers.

Those libraries take over half a second to load. Every page that shows a stored score or verdict imports this module
without computing anything, so each function imports only what it calls.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

SIGNIFICANCE = 0.05
CONFIDENCE = 1 - SIGNIFICANCE


def significant(p_value: float | None) -> bool:
    """Return whether a p-value is defined and below the significance level."""
    return p_value is not None and p_value < SIGNIFICANCE


def exact_interval(hits: int, tries: int) -> list[float]:
    """Return the exact (Clopper–Pearson) 95% interval of the proportion `hits / tries`."""
    from statsmodels.stats.proportion import proportion_confint

    low, high = proportion_confint(hits, tries, SIGNIFICANCE, method="beta")
    return [float(low), float(high)]


def rate_interval(count: int, hours: float) -> list[float]:
    """Return the exact 95% interval, in events an hour, of a Poisson rate that gave `count` events in `hours`."""
    from statsmodels.stats.rates import confint_poisson

    low, high = confint_poisson(count, hours, method="exact-c", alpha=SIGNIFICANCE)
    return [float(low), float(high)]


def binomial_tail(hits: int, tries: int, chance: float) -> float:
    """Return the probability of at least `hits` successes in `tries` independent tries with the same chance."""
    from scipy.stats import binomtest

    return float(binomtest(hits, tries, chance, alternative="greater").pvalue)


def tail_probability(chances: Sequence[float], hits: int) -> float:
    """Return the probability of at least `hits` successes in independent tries that each have their own chance."""
    from scipy.stats import poisson_binom

    if hits == 0:
        return 1.0
    # Counting misses keeps small probabilities exact. SciPy's upper tail is 1 − cdf, which stops at about 1e-16.
    miss_chances = [1 - chance for chance in chances]
    return float(poisson_binom.cdf(len(chances) - hits, miss_chances))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values by Holm's step-down method. An undefined one stays undefined and does not count as a test."""
    defined = tuple(p_value for p_value in p_values if p_value is not None)
    adjusted = iter(_holm_adjusted(defined))
    return [None if p_value is None else next(adjusted) for p_value in p_values]


@lru_cache(maxsize=128)
def _holm_adjusted(p_values: tuple[float, ...]) -> tuple[float, ...]:
    """Call statsmodels once for a cohort, since its Holm method runs a full garbage collection every time."""
    from statsmodels.stats.multitest import multipletests

    if not p_values:
        return ()
    _, adjusted, *_ = multipletests(p_values, method="holm")
    return tuple(adjusted.tolist())


@dataclass(frozen=True)
class StudentEstimate:
    """An estimate whose error follows Student's t, for standard errors that the libraries' t-tests do not offer."""

    value: float
    standard_error: float
    degrees_of_freedom: int

    def interval(self) -> list[float]:
        """Return the 95% interval of the true value."""
        from scipy.stats import t

        low, high = t.interval(CONFIDENCE, self.degrees_of_freedom, self.value, self.standard_error)
        return [float(low), float(high)]

    def p_below(self, limit: float) -> float:
        """Return the one-sided p-value of the claim that the true value is below `limit`."""
        from scipy.stats import t

        return float(t.cdf((self.value - limit) / self.standard_error, self.degrees_of_freedom))

    def p_above(self, limit: float) -> float:
        """Return the one-sided p-value of the claim that the true value is above `limit`."""
        return 1 - self.p_below(limit)
