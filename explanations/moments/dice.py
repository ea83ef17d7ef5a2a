"""Diverse counterfactuals of one window, from DiCE, each checked on the real model."""

import contextlib
import io
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from explanations.drawing.figures import NONE_FOUND, Section, text_figure
from explanations.methods import moments
from explanations.methods.inputs import call_in_words, model_and_inputs, rounded_away, rows_with_features
from explanations.methods.randomness import seeded_global_generators
from explanations.moments.counterfactual import Change, changes_between
from pipeline.clock import Time, plain
from pipeline.errors import missing_extra
from pipeline.predictors.feature_model import FeatureModel, Values
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

ALTERNATIVES = 4
PROPOSALS = 3 * ALTERNATIVES
"""DiCE is asked for more than are shown, since some fail the check and some change the same features."""
MOST_CHANGES = 6
DEADLINE_SECONDS = 10
REACH = 6
"""No feature moves further than this many standard deviations, or out of the training range."""
_DECIMALS = 3
_ROUNDING_ERROR = 2e-3
"""DiCE rounds every feature to `_DECIMALS`, so a move of no more than this was not meant."""


@dataclass(frozen=True)
class Dice:
    """Alternatives to one window. Each is a set of changes that together reverse the model's call."""

    time: Time
    called: str
    alternatives: list[list[Change]]

    @property
    def sections(self) -> list[Section]:
        heading = f"The window at {plain(self.time)} would not have been called {self.called} if"
        lines = []
        for changes in self.alternatives:
            lines.append(", and ".join(f"{change.label} were {change.exactly}" for change in changes))
        return [(heading, lines or [NONE_FOUND])]

    def draw(self) -> Figure:
        return text_figure(self.sections)


class _ModelWithDeadline:
    """The model as DiCE wants it. DiCE has no time limit of its own, so this raises when ours has passed."""

    def __init__(self, model: FeatureModel, seconds: float) -> None:
        self._model = model
        self._deadline = time.monotonic() + seconds

    def predict_proba(self, standardised: pd.DataFrame) -> Floats:
        """Return the two classes' probabilities for windows whose features are in standard deviations."""
        if time.monotonic() > self._deadline:
            raise TimeoutError
        score = self._model.score(_in_own_units(self._model, standardised.to_numpy(np.float64)))
        # Any rising curve through one half at a score of 0 keeps the calls. This one is slow to reach 0 or 1.
        probability = 0.5 + score / (2 + 2 * np.abs(score))
        return np.column_stack([1 - probability, probability])


def explain(run: Run, moment: moments.Moment | None = None, seconds: float = DEADLINE_SECONDS) -> Dice:
    """Find alternatives to the key window of `moment`, or of the first moment that is proposed.

    Args:
        run: A run with a model of features.
        moment: The moment to explain.
        seconds: How long DiCE may search. If that is not enough, there are no alternatives.

    Raises:
        InputError: The `dice` extra is not installed, or the window has none of the model's features.
    """
    model, inputs = model_and_inputs(run)
    row = moments.or_first(run, moment).key_row(run)
    (window,) = inputs[rows_with_features(run, slice(row, row + 1))]
    (is_preictal,) = model.calls_preictal(window[None])
    alternatives = []
    for proposal in _ask_dice(model, window, seconds):
        is_moved, changed = _apply_proposal(model, window, proposal)
        (becomes_preictal,) = model.calls_preictal(changed[None])
        if becomes_preictal != is_preictal and is_moved.sum() <= MOST_CHANGES:
            alternatives.append(changes_between(model, window, changed))
    return Dice(run.timeline.times[row], call_in_words(is_preictal), _smallest_distinct(alternatives))


def _in_own_units(model: FeatureModel, standardised: Floats) -> Floats:
    return standardised * model.statistics.scale + model.statistics.mean


def _apply_proposal(model: FeatureModel, window: Values, proposal: Floats) -> tuple[np.ndarray, Floats]:
    """Return which features a standardised proposal means to move, and the window with those at round numbers."""
    training = model.statistics
    is_moved = (np.abs(proposal - training.standardise(window)) > _ROUNDING_ERROR) & ~np.isnan(window)
    rounded = np.array(list(map(rounded_away, _in_own_units(model, proposal), training.fill_missing(window))))
    return is_moved, np.where(is_moved, rounded.clip(training.lowest, training.highest), window)


def _smallest_distinct(alternatives: list[list[Change]]) -> list[list[Change]]:
    """Return the alternatives with the smallest total change, keeping one for each set of features."""

    def total_change(changes: list[Change]) -> float:
        return sum(abs(change.standard_deviations) for change in changes)

    smallest_by_columns: dict[frozenset[str], list[Change]] = {}
    for changes in sorted(alternatives, key=total_change):
        smallest_by_columns.setdefault(frozenset(change.column for change in changes), changes)
    return list(smallest_by_columns.values())[:ALTERNATIVES]


def _ask_dice(model: FeatureModel, window: Values, seconds: float) -> Floats:
    """Return DiCE's proposals in standard deviations, with the shape (proposals, features). There may be none."""
    try:
        import dice_ml
        from raiutils.exceptions import UserConfigValidationException
    except ImportError:
        raise missing_extra("DiCE", "dice") from None

    training = model.statistics
    start = training.standardise(window)
    training_range = training.standardise(training.lowest), training.standardise(training.highest)
    lowest = (start - REACH).clip(*training_range)
    highest = (start + REACH).clip(*training_range)
    names = [f"f{position}" for position in range(len(window))]
    # DiCE wants a labelled table, but its random search takes only the features' ranges from it.
    table = dice_ml.Data(
        dataframe=pd.DataFrame([lowest, highest, start], columns=names).assign(call=[0, 1, 0]),
        continuous_features=names,
        outcome_name="call",
        continuous_features_precision=dict.fromkeys(names, _DECIMALS),
    )
    dice_model = dice_ml.Model(_ModelWithDeadline(model, seconds), backend="sklearn")
    explainer = dice_ml.Dice(table, dice_model, method="random")
    try:
        with seeded_global_generators(), _silenced():
            result = explainer.generate_counterfactuals(
                pd.DataFrame([start], columns=names),
                total_CFs=PROPOSALS,
                desired_class="opposite",
                permitted_range={name: [low, high] for name, low, high in zip(names, lowest, highest, strict=True)},
                posthoc_sparsity_param=None,
                random_seed=0,
                sample_size=500,
            )
    except (TimeoutError, UserConfigValidationException):  # The second is how DiCE says that it found none.
        return np.empty((0, len(names)))
    return np.asarray(result.cf_examples_list[0].final_cfs_df[names].to_numpy(np.float64))


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Swallow the progress bars, messages and warnings of a block."""
    with (
        contextlib.redirect_stdout(io.StringIO()),
        contextlib.redirect_stderr(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
    ):
        yield
