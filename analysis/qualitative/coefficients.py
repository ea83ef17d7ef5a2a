"""These functions compute chance-corrected agreement. Each coefficient is 1 − observed / expected disagreement.

They return those two terms, so that the terms can be added up over codes. A table is in an array's last two axes, and
any axes before those are computed at once. That is why they are written here: scikit-learn and statsmodels take one
table a call, and a bootstrap over 500 codes has 200,000 tables. The tests check the results against both libraries.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
_ALMOST_ZERO = 1e-12


def coefficient(observed: Floats, expected: Floats) -> Floats:
    """Return 1 − observed / expected disagreement, or NaN where no disagreement could have been expected."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(expected > _ALMOST_ZERO, 1 - observed / expected, np.nan)


def pair_tables(counts: NDArray[np.integer], *, per_unit: bool) -> Floats:
    """Count, for each unit, the pairs of coders who gave it each pair of values.

    Args:
        counts: How many coders gave each unit each value, with shape (units, values).
        per_unit: Whether each unit's table adds up to 1, for Fleiss' kappa. Otherwise it adds up to the unit's number
            of coders, for Krippendorff's alpha.

    Returns:
        The tables, with shape (units, values, values).
    """
    coders = counts.sum(axis=1)
    all_pairs = counts[:, :, None] * counts[:, None, :]
    coder_with_self = counts[:, :, None] * np.eye(counts.shape[1])
    divisor = (coders - 1) * coders if per_unit else coders - 1
    return np.asarray((all_pairs - coder_with_self) / np.maximum(divisor, 1)[:, None, None])


def kappa_terms(table: Floats) -> tuple[Floats, Floats]:
    """Return kappa's observed and expected disagreement.

    Two coders' confusion table gives Cohen's kappa, and the sum of `pair_tables` gives Fleiss'.
    """
    # Over such short axes, einsum adds up several times faster than `sum` does.
    total = np.einsum("...ij->...", table)
    agreeing = np.einsum("...ii->...", table)
    row_totals = np.einsum("...ij->...i", table)
    column_totals = np.einsum("...ij->...j", table)
    agreeing_by_chance = np.einsum("...i,...i->...", row_totals, column_totals) / np.maximum(total, _ALMOST_ZERO)
    return total - agreeing, total - agreeing_by_chance


def alpha_terms(table: Floats, level: str = "nominal") -> tuple[Floats, Floats]:
    """Return the observed and expected disagreement of Krippendorff's alpha.

    Args:
        table: The sum of `pair_tables`.
        level: "nominal", "ordinal", "interval" or "ratio". Beyond the nominal level, the values are taken to be
            1, 2, 3, … and there must be just one table.
    """
    value_totals = np.einsum("...ij->...i", table)
    total = np.einsum("...i->...", value_totals)
    distances = _squared_distances(value_totals, level)
    observed = np.einsum("...ij,ij->...", table, distances)
    over_all_pairs = np.einsum("...i,...i->...", value_totals @ distances, value_totals)
    return observed, over_all_pairs / np.maximum(total - 1, _ALMOST_ZERO)


def _squared_distances(value_totals: Floats, level: str) -> Floats:
    """Return how much each pair of values disagrees, given how often each value was used."""
    values = np.arange(1.0, value_totals.shape[-1] + 1)
    if level == "nominal":
        return 1 - np.eye(len(values))
    if level == "ordinal":
        mid_ranks = value_totals.cumsum() - value_totals / 2
        return (mid_ranks[:, None] - mid_ranks) ** 2
    squared_differences = (values[:, None] - values) ** 2
    if level == "ratio":
        return squared_differences / (values[:, None] + values) ** 2
    return squared_differences


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """List the members of many ranges at once. Range n has `counts[n]` whole numbers from `starts[n]` on.

    Returns:
        Each member's range, and the member itself. Starts [5, 9] and counts [2, 1] give [0, 0, 1] and [5, 6, 9].
    """
    ranges = np.repeat(np.arange(len(starts)), counts)
    first_places = counts.cumsum() - counts
    members = np.arange(len(ranges)) + np.repeat(starts - first_places, counts)
    return ranges, members
