"""Training a predictor on a patient's first seizures, and running it over the rest."""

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
    """Fit on the training period, with all features or only `columns`, and predict the test period.

    A retrain passes its parent's `split` as `division`, so that both are tested on the same windows.
    `skipped` windows are not trained on, and count as negative.
    """
    settings = settings or Settings()
    seizures, first_test_row = division or split(patient.timeline, settings)
    before, after = patient.until(patient.timeline.times[first_test_row - 1]), slice(first_test_row, None)
    labelled = {sop: Periods(before.timeline, settings, sop, seizures) for sop in settings.sop_grid}
    skipped = np.zeros(len(patient.timeline.times), dtype=bool) if skipped is None else skipped
    for periods in labelled.values():
        periods.phase[skipped[:first_test_row]] = Phase.EXCLUDED
    data = TrainingData(
        patient=before,
        columns=patient.columns if columns is None else columns,
        phases={sop: periods.phase for sop, periods in labelled.items()},
        stretches=[labelled[settings.sop_grid[0]].stretch_rows(seizure) for seizure in seizures],
        settings=settings,
    )
    fit_model = PREDICTORS.named(predictor).fit if isinstance(predictor, str) else predictor
    fit = fit_model(data, between(progress, 0, 0.85))
    del data  # The training features are the largest thing in memory.
    timeline, sop = patient.timeline.part(after), fit.chosen.sop_minutes
    votes = fit.model.votes(patient, after, between(progress, 0.85, 1)) & ~skipped[after, None]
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
        inputs=patient.features(fit.model.features, after),
        chosen=fit.chosen,
        search=fit.search,
        predictor=predictor,
    )
