"""KernelSHAP (Lundberg and Lee 2017), with one set of coalitions and one solve for any number of rows."""

from functools import lru_cache
from math import comb

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.protocol import Floats


@lru_cache(maxsize=4)
def coalitions(parts: int, count: int) -> tuple[NDArray[np.bool_], Floats]:
    """Which parts each coalition keeps, and its weight. All are used if `count` allows, which is exact."""
    sizes = np.arange(1, parts)
    mass = 1 / (sizes * (parts - sizes))
    if parts < 20 and 2**parts - 2 <= count:
        kept = (np.arange(1, 2**parts - 1)[:, None] >> np.arange(parts) & 1).astype(bool)
        return kept, np.array([mass[size - 1] / comb(parts, size) for size in kept.sum(axis=1).tolist()])
    # Single parts weigh most, so all are taken. Each coalition comes with its complement.
    rng, drawn, middle = np.random.default_rng(0), max(count // 2 - parts, parts), mass[1:-1]
    chosen = rng.choice(sizes[1:-1], drawn, p=middle / middle.sum())
    half = np.vstack([np.eye(parts, dtype=bool), rng.random((drawn, parts)).argsort(axis=1) < chosen[:, None]])
    weights = np.r_[np.full(parts, mass[0] / parts), np.full(drawn, middle.sum() / drawn / 2)]
    return np.vstack([half, ~half]), np.tile(weights, 2)


@lru_cache(maxsize=4)
def _solver(parts: int, count: int) -> Floats:
    kept, weights = coalitions(parts, count)
    design = kept[:, :-1] - kept[:, -1:].astype(float)
    return np.asarray(np.linalg.solve((design.T * weights) @ design, design.T * weights))


def shapley_values(parts: int, count: int, scores: Floats, base: Floats, whole: Floats) -> Floats:
    """One row a part, from the mean `scores` of the `coalitions`, of none and of all. Each has a column a class."""
    total = whole - base
    if parts == 1:
        return total[None]
    values = _solver(parts, count) @ (scores - base - coalitions(parts, count)[0][:, -1:] * total)
    return np.vstack([values, total - values.sum(axis=0)])
