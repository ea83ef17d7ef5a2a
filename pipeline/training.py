"""Training a predictor on a patient's first seizures, and running it over the rest."""

from collections.abc import Sequence

from pipeline.alarms import firing_power, raise_alarms
from pipeline.patient import Patient
from pipeline.periods import Periods, split
from pipeline.predictors.logistic import fit_logistic
from pipeline.predictors.protocol import Predictor, TrainingData
from pipeline.progress import Progress, silent
from pipeline.run import Run
from pipeline.settings import Settings
from pipeline.timeline import Seizure

PREDICTORS: dict[str, Predictor] = {"logistic": fit_logistic}


def train(
    patient: Patient,
    settings: Settings | None = None,
    *,
    predictor: Predictor = fit_logistic,
    columns: Sequence[str] | None = None,
    division: tuple[Sequence[Seizure], int] | None = None,
    progress: Progress = silent,
) -> Run:
    """Fit on the training period, with all features or only `columns`, and predict the test period.

    A retrain passes its parent's `split` as `division`, so that both are tested on the same windows.
    """
    settings = settings or Settings()
    columns = patient.columns if columns is None else columns
    seizures, first_test_row = division or split(patient.timeline, settings)
    before, after = slice(first_test_row), slice(first_test_row, None)

    labelled = {sop: Periods(patient.timeline.part(before), settings, sop, seizures) for sop in settings.sop_grid}
    data = TrainingData(
        columns=columns,
        values=patient.features(columns, before),
        phases={sop: periods.phase for sop, periods in labelled.items()},
        stretches=[labelled[settings.sop_grid[0]].stretch_rows(seizure) for seizure in seizures],
        k_grid=settings.k_grid,
    )
    fit = predictor(data, progress)

    timeline = patient.timeline.part(after)
    inputs = patient.features(fit.model.features, after)
    power = firing_power(timeline, fit.model.positive(inputs), fit.sop_minutes)
    progress(1)
    return Run(
        timeline=timeline,
        settings=settings,
        sop_minutes=fit.sop_minutes,
        firing_power=power,
        alarm=raise_alarms(timeline, power, fit.sop_minutes, settings),
        training_onsets=tuple(seizure.onset for seizure in seizures),
        data_checksum=patient.checksum,
        model=fit.model,
        inputs=inputs,
        search=fit.search,
    )
