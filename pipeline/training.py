"""This module trains a predictor on a patient's first seizures, and runs it over the rest of the recording."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline.alarms import firing_power, raise_alarms
from pipeline.patient import Patient
from pipeline.periods import Periods, Phase, split
from pipeline.predictors import PREDICTORS
from pipeline.predictors.feature_model import majority
from pipeline.predictors.protocol import Predictor, TrainingData
from pipeline.progress import Progress, between, silent
from pipeline.run import Run
from pipeline.settings import Settings
from pipeline.timeline import Seizure

_FITTING_SHARE = 0.85
"""The share of the progress that fitting takes. Predicting the test period takes the rest."""


def train(
    patient: Patient,
    settings: Settings | None = None,
    *,
    predictor: Predictor | str = "logistic",
    columns: Sequence[str] | None = None,
    skipped: NDArray[np.bool_] | None = None,
    division: tuple[Sequence[Seizure], int] | None = None,
    progress: Progress = silent,
) -> Run:
    """Fit a model on the patient's training period, and predict the test period.

    Args:
        patient: A stored patient.
        settings: The numbers of the method. By default, they are those of `Settings()`.
        predictor: The key of a registered predictor, such as `"xgboost"`, or a function that follows `Predictor`.
        columns: The features that the model may choose from. By default, it may choose any.
        skipped: Whether to skip each of the patient's windows. Those are not trained on, and count as negative.
        division: The training seizures and the first test row, as `periods.split` returns them. A retrain passes
            its parent's, so that both are tested on the same windows.
        progress: Receives the finished share of the work.

    Returns:
        The run, with its model, Firing Power and alarms.

    Raises:
        InputError: If the patient has too few lead seizures, or nothing that the predictor can learn from.
    """
    settings = settings or Settings()
    seizures, first_test_row = division or split(patient.timeline, settings)
    test_rows = slice(first_test_row, None)
    if columns is None:
        columns = patient.columns
    if skipped is None:
        skipped = np.zeros(len(patient.timeline.times), dtype=bool)

    training_patient = patient.until(patient.timeline.times[first_test_row - 1])
    data = _training_data(training_patient, settings, seizures, columns, skipped[:first_test_row])
    fit_model = PREDICTORS.named(predictor).fit if isinstance(predictor, str) else predictor
    fit = fit_model(data, between(progress, 0, _FITTING_SHARE))
    del data  # The training features are the largest thing in memory.

    timeline = patient.timeline.part(test_rows)
    sop = fit.chosen.sop_minutes
    votes = fit.model.votes(patient, test_rows, between(progress, _FITTING_SHARE, 1))
    votes = votes & ~skipped[test_rows, None]
    power = firing_power(timeline, majority(votes), sop)
    progress(1)
    return Run(
        timeline=timeline,
        settings=settings,
        sop_minutes=sop,
        firing_power=power,
        alarm=raise_alarms(timeline, power, sop, settings),
        training_onsets=tuple(seizure.onset for seizure in seizures),
        data_checksum=patient.checksum,
        votes=votes,
        model=fit.model,
        inputs=patient.features(fit.model.features, test_rows),
        chosen=fit.chosen,
        search=fit.search,
        predictor=predictor,
    )


def _training_data(
    patient: Patient,
    settings: Settings,
    seizures: Sequence[Seizure],
    columns: Sequence[str],
    skipped: NDArray[np.bool_],
) -> TrainingData:
    """Label the training period, which is all that `patient` has, for each preictal period of the search."""
    periods_by_sop = {sop: Periods(patient.timeline, settings, sop, seizures) for sop in settings.sop_grid}
    for periods in periods_by_sop.values():
        periods.phase[skipped] = Phase.EXCLUDED
    any_periods = periods_by_sop[settings.sop_grid[0]]  # A seizure's stretch is the same for every SOP.
    return TrainingData(
        patient=patient,
        columns=columns,
        phases={sop: periods.phase for sop, periods in periods_by_sop.items()},
        stretches=[any_periods.stretch_rows(seizure) for seizure in seizures],
        settings=settings,
    )
