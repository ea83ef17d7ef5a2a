"""Diverse counterfactuals of one window, from DiCE, each checked on the real model."""

import contextlib
import io
import random
import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from explanations.drawing.figures import NONE_FOUND, Section, text_figure
from explanations.methods import moments
from explanations.methods.inputs import judged_rows, model_and_inputs, rounded_away
from explanations.moments.counterfactual import Change, changes_between
from pipeline.clock import Time, plain
from pipeline.errors import missing_extra
from pipeline.predictors.feature_model import FeatureModel
from pipeline.predictors.protocol import Floats
from pipeline.run import Run

ALTERNATIVES = 4
MOST_CHANGES = 6
DEADLINE_SECONDS = 10
REACH = 6
"""No feature moves further than this many standard deviations, or out of the training range."""


@dataclass(frozen=True)
class Dice:
    time: Time
    called: str
    alternatives: list[list[Change]]

    @property
    def sections(self) -> list[Section]:
        lines = ["; and ".join(f"{c.label}: {c.exactly}" for c in changes) for changes in self.alternatives]
        return [
            (f"The window at {plain(self.time)} would not have been called {self.called} with", lines or [NONE_FOUND])
        ]

    def draw(self) -> Figure:
        return text_figure(self.sections)


class _UnderDeadline:
    """The model as DiCE wants it. DiCE has no time limit of its own, so this raises when ours has passed."""

    def __init__(self, model: FeatureModel, seconds: float) -> None:
        self._model, self._deadline = model, time.monotonic() + seconds

    def predict_proba(self, frame: pd.DataFrame) -> Floats:
        if time.monotonic() > self._deadline:
            raise TimeoutError
        seen = self._model.statistics
        score = self._model.score(frame.to_numpy(np.float64) * seen.scale + seen.mean)
        probability = 0.5 + score / (2 + 2 * np.abs(score))
        return np.column_stack([1 - probability, probability])


def explain(run: Run, moment: moments.Moment | None = None, seconds: float = DEADLINE_SECONDS) -> Dice:
    model, inputs = model_and_inputs(run)
    row = moments.or_first(run, moment).key_row(run)
    seen, window = model.statistics, inputs[judged_rows(run, slice(row, row + 1))]
    (standard,), (positive,) = seen.standardise(window), model.positive(window)
    low, high = (
        (standard + step).clip(*seen.standardise(np.array([seen.lowest, seen.highest]))) for step in (-REACH, REACH)
    )
    alternatives = []
    for found in _ask_dice(model, standard, low, high, seconds):
        # DiCE rounds every feature. Those that it did not mean to change get their own value back.
        moved = (np.abs(found - standard) > 2e-3) & ~np.isnan(window[0])
        short = np.array(list(map(rounded_away, found * seen.scale + seen.mean, seen.fill(window[0]))))
        changed = np.where(moved, short.clip(seen.lowest, seen.highest), window[0])
        if model.positive(changed[None])[0] != positive and moved.sum() <= MOST_CHANGES:
            alternatives.append(changes_between(model, window[0], changed))
    alternatives.sort(key=lambda changes: sum(abs(change.standard_deviations) for change in changes))
    distinct = {frozenset(change.column for change in changes): changes for changes in reversed(alternatives)}
    shown = [changes for changes in alternatives if changes in distinct.values()][:ALTERNATIVES]
    return Dice(run.timeline.times[row], "preictal" if positive else "interictal", shown)


def _ask_dice(model: FeatureModel, window: Floats, low: Floats, high: Floats, seconds: float) -> Floats:
    try:
        import dice_ml
        from raiutils.exceptions import UserConfigValidationException
    except ImportError:
        raise missing_extra("DiCE", "dice") from None
    names = [f"f{number}" for number in range(len(window))]
    data = dice_ml.Data(
        dataframe=pd.DataFrame([low, high, window], columns=names).assign(call=[0, 1, 0]),
        continuous_features=names,
        outcome_name="call",
        continuous_features_precision=dict.fromkeys(names, 3),
    )
    explainer = dice_ml.Dice(data, dice_ml.Model(_UnderDeadline(model, seconds), backend="sklearn"), method="random")
    states: tuple[Any, Any] = np.random.get_state(), random.getstate()  # DiCE reseeds both.
    try:
        with (
            contextlib.redirect_stdout(io.StringIO()),
            contextlib.redirect_stderr(io.StringIO()),
            warnings.catch_warnings(action="ignore"),
        ):
            result = explainer.generate_counterfactuals(
                pd.DataFrame([window], columns=names),
                total_CFs=3 * ALTERNATIVES,
                desired_class="opposite",
                permitted_range={name: [a, b] for name, a, b in zip(names, low, high, strict=True)},
                posthoc_sparsity_param=None,
                random_seed=0,
                sample_size=500,
            )
    except (TimeoutError, UserConfigValidationException):  # The second is how it says that it found none.
        return np.empty((0, len(names)))
    finally:
        np.random.set_state(states[0])
        random.setstate(states[1])
    return np.asarray(result.cf_examples_list[0].final_cfs_df[names].to_numpy(np.float64))
