"""Weighted linear fits to a model's scores near one input, which every kind of LIME shares."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from explanations.methods.attribution import Deletion, deletion_check
from pipeline.predictors.protocol import Floats

SEEDS = 3
KERNEL_WIDTH = 0.75


@dataclass(frozen=True, eq=False)
class Surrogate:
    weights: Floats
    """What keeping each part adds to the score, averaged over the seeds."""
    fit: float
    """R² on the other seeds' samples."""
    stability: float
    """The mean correlation between the seeds' weights."""
    deletion: Deletion

    def in_words(self, parts: str) -> str:
        return (
            f"The simple model explains {max(self.fit, 0):.0%} of the real one's variation here (R²), and repeats "
            f"over {SEEDS} seeds with a correlation of {self.stability:.2f}. {self.deletion.in_words(parts)}"
        )


def fit_surrogate(
    masked: Callable[[NDArray[np.bool_]], Floats], parts: int, samples: int, side: int | None = None
) -> Surrogate:
    """`masked` scores the window once for each row, with only the marked parts kept."""
    kept = np.random.default_rng(0).random((SEEDS, samples, parts)) < 0.5
    scores = np.array([masked(each) for each in kept])
    closeness = np.exp(-(~kept).mean(axis=2) / KERNEL_WIDTH**2 / 2)  # The usual kernel, of width 0.75·√parts.
    return fit_linear(np.where(kept, 0.5, -0.5), scores, closeness, masked, side)


def fit_linear(
    changes: Floats,
    scores: Floats,
    closeness: Floats,
    masked: Callable[[NDArray[np.bool_]], Floats],
    side: int | None = None,
) -> Surrogate:
    """The arrays have one row a seed, and in it one entry a sample. `masked` and `side` are for the deletion check."""
    parts, design = changes.shape[2], np.concatenate([np.ones((*changes.shape[:2], 1)), changes], axis=2)
    weights = np.array(
        [
            np.linalg.solve((x.T * w) @ x + 1e-3 * np.eye(parts + 1), (x.T * w) @ y)
            for x, y, w in zip(design, scores, closeness, strict=True)
        ]
    )
    errors = np.einsum("snp,sp->sn", design, np.roll(weights, 1, axis=0)) - scores
    varies = parts > 1 and (scores.std(axis=1) > 1e-9).all()
    agreement = [np.corrcoef(a, b)[0, 1] for a, b in combinations(weights[:, 1:], 2)] if varies else [1]
    mean = weights[:, 1:].mean(axis=0)
    deletion = deletion_check(mean[None], masked(np.ones((1, parts), dtype=bool)), masked, side)
    return Surrogate(mean, float(1 - np.mean(errors**2) / max(scores.var(), 1e-9)), float(np.mean(agreement)), deletion)
