"""A test works on its material: a run, and retrains of it that are tested on the same windows."""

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

_PROGRESS_LEFT_BY_A_RETRAIN = 0.75
"""The number of retrains is not known in advance, so each takes a quarter of what is left of the progress bar."""


@dataclass(eq=False)
class Material:
    """A run to test, with the patient that it was trained on if the test retrains."""

    whole: Run
    """The run over its whole test period. `run` is the part of it that is judged."""
    source: Patient | None = None
    """The patient whose features retrains are fitted on."""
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
        """The patient to retrain on. Asking for it raises an `InputError` if the run is imported output."""
        if self.source is None or self.whole.model is None:
            raise InputError(NO_MODEL)
        return self.source

    @property
    def reads_features(self) -> bool:
        """Whether the run's model reads features, and not the raw EEG as a network does."""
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
        """Train a variant of the run on the same training seizures, and keep it in `retrains`.

        Args:
            label: The name of the retrain, such as "gamma power only".
            columns: The features that it may use. By default it may use all.
            skipped: Which of the patient's windows to leave out.
            predictor: The key of another predictor to fit.
            **changes: Settings to change. The run's own SOP, k and C are kept unless these say otherwise.

        Returns:
            The part of the retrain that is judged.
        """
        patient = self.patient
        settings = replace(self.whole.settings, **(self._chosen_settings() | changes))
        progress_left = _PROGRESS_LEFT_BY_A_RETRAIN ** len(self.retrains)
        self.retrains[label] = train(
            patient,
            settings,
            predictor=predictor or self._predictor_for(columns),
            columns=columns,
            skipped=skipped,
            division=split(patient.timeline, self.whole.settings),
            progress=between(self.progress, 1 - progress_left, 1 - progress_left * _PROGRESS_LEFT_BY_A_RETRAIN),
        )
        return self._judged(self.retrains[label])

    def _chosen_settings(self) -> dict[str, Any]:
        """Return search grids that hold only the SOP, k and C that the run's own search chose."""
        chosen = self.whole.chosen
        assert chosen
        grids: dict[str, Any] = {"sop_grid": (self.whole.sop_minutes,)}
        if chosen.k:
            grids["k_grid"] = (chosen.k,)
        if chosen.c:
            grids["c_grid"] = (chosen.c,)
        return grids

    def _predictor_for(self, columns: Sequence[str] | None) -> Predictor | str:
        """Return the run's own predictor, or its stand-in if a network would have to leave features out."""
        if columns is not None and not self.reads_features:
            return STAND_IN
        predictor = self.predictor or self.whole.predictor
        if predictor is None:
            raise InputError("This run does not say what trained it. Give Material its predictor.")
        return predictor

    def _judged(self, run: Run) -> Run:
        """Cut a run down to the test windows that are judged."""
        if self.until is not None:
            run = run.until(self.until)
        if self.after is not None:
            run = run.after(self.after)
        return run
