"""What a test works on: a run, and retrains that are tested on the same windows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis.conjectures import NO_MODEL
from pipeline.clock import Time
from pipeline.errors import InputError
from pipeline.patient import Patient
from pipeline.periods import split
from pipeline.predictors import STAND_IN
from pipeline.predictors.protocol import Predictor
from pipeline.progress import Progress, between, silent
from pipeline.run import Run
from pipeline.training import train


@dataclass(eq=False)
class Material:
    """A run to test, with the patient that it was trained on if the test retrains."""

    whole: Run
    source: Patient | None = None
    predictor: Predictor | str | None = None
    """What retrains are fitted with. By default it is what trained the run."""
    after: Time | None = None
    until: Time | None = None
    """Only the test windows in (after, until] are judged."""
    progress: Progress = silent
    retrains: dict[str, Run] = field(default_factory=dict)
    """Each retrain over the whole test period, keyed by its label."""

    def __post_init__(self) -> None:
        self.run = self._judged(self.whole)

    @property
    def patient(self) -> Patient:
        if self.source is None or self.whole.model is None:
            raise InputError(NO_MODEL)
        return self.source

    @property
    def reads_features(self) -> bool:
        return bool(self.whole.model and self.whole.model.features)

    def retrain(
        self,
        label: str,
        columns: Sequence[str] | None = None,
        *,
        skipped: NDArray[np.bool_] | None = None,
        predictor: str = "",
        **changes: Any,
    ) -> Run:
        """With the parent's SOP, k and C, unless `changes` to its settings or another `predictor` say otherwise."""
        patient, parent, chosen = self.patient, self.whole, self.whole.chosen
        assert chosen
        kept: dict[str, Any] = {"sop_grid": (parent.sop_minutes,)}
        kept |= {name: (value,) for name, value in (("k_grid", chosen.k), ("c_grid", chosen.c)) if value}
        done = len(self.retrains)
        self.retrains[label] = train(
            patient,
            replace(parent.settings, **kept | changes),
            predictor=predictor or self._predictor_for(columns),
            columns=columns,
            skipped=skipped,
            division=split(patient.timeline, parent.settings),
            progress=between(self.progress, 1 - 0.75**done, 1 - 0.75 ** (done + 1)),
        )
        return self._judged(self.retrains[label])

    def _predictor_for(self, columns: Sequence[str] | None) -> Predictor | str:
        """Return the run's own predictor, or its stand-in if a network would have to leave features out."""
        if columns is not None and not self.reads_features:
            return STAND_IN
        own = self.predictor or self.whole.predictor
        if own is None:
            raise InputError("This run does not say what trained it. Give Material its predictor.")
        return own

    def _judged(self, run: Run) -> Run:
        run = run if self.until is None else run.until(self.until)
        return run if self.after is None else run.after(self.after)
