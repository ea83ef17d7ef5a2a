"""The deletion check: does replacing the parts that an explanation ranks first move the model the most?"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline.predictors.protocol import Floats

Masks = NDArray[np.bool_]
"""One row for each variant of an input, and one column for each of its parts. True keeps a part; False replaces it."""
MaskedScorer = Callable[[Masks], Floats]
"""A function that returns the model's score for each row of some masks."""

MOST_DELETED = 5
RANDOM_DELETIONS = 20
"""The comparison averages about this many random deletions, over all the inputs together."""
FEWEST_RANDOM_ROUNDS = 3


@dataclass(frozen=True)
class Deletion:
    """How far the score moves against the call when the top `count` parts are replaced, and when random ones are."""

    count: int
    top: float
    random: float
    of: str = "score"
    """What the model's output is called in the sentence."""

    def in_words(self, parts: str) -> str:
        """Return the result as a sentence, in which `parts` is a plural noun such as "features"."""
        return (
            f"Replacing the top {self.count} of the {parts} moves the {self.of} {self.top:.2f} against the call; "
            f"replacing random ones moves it {self.random:.2f}."
        )


def deletion_check(
    attributions: Floats, scores: Floats, score_masked: MaskedScorer, side: int | None = None
) -> Deletion:
    """Compare replacing the parts that speak most for each call with replacing as many random parts.

    Args:
        attributions: What each part adds to each input's score, with the shape (inputs, parts).
        scores: The model's score of each whole input.
        score_masked: Scores the inputs with one mask each. If there is one input, it must take any number of masks.
        side: 1 if a higher score always speaks for the call, as a probability of the called class does. By default
            the call is the side of 0 that each score is on.

    Returns:
        The mean fall of the score, away from the call, in each of the two cases.
    """
    inputs, parts = attributions.shape
    count = max(min(MOST_DELETED, parts // 3), 1)
    sides = np.full(inputs, side) if side else np.where(scores > 0, 1, -1)

    def mean_fall(priorities: Floats) -> float:
        ranks = np.argsort(np.argsort(-priorities, axis=1), axis=1)
        kept = ranks >= count
        return float((sides * (scores - score_masked(kept))).mean())

    rounds = max(FEWEST_RANDOM_ROUNDS, RANDOM_DELETIONS // inputs)
    random_priorities = np.random.default_rng(0).random((rounds, inputs, parts))
    if inputs == 1:
        # All the rounds then fit into one call of the model.
        random_priorities = random_priorities.transpose(1, 0, 2)
    top_fall = mean_fall(sides[:, None] * attributions)
    random_fall = np.mean([mean_fall(priorities) for priorities in random_priorities])
    return Deletion(count, top_fall, float(random_fall))
