"""The run of a predictor that was trained here."""

from collections.abc import Sequence

import pipeline.patient
from analysis.conjectures import Plan
from pipeline.predictors import PREDICTORS
from studyapp.runs.kinds.predictor import PredictorRun
from studyapp.runs.models import Run
from studyapp.runs.training import train


class TrainedPredictor(PredictorRun):
    """A predictor whose model and features are stored here, so that it can be explained and retrained."""

    has_model = True

    def patient_data(self, *, sealed_too: bool = False) -> pipeline.patient.Patient:
        assert self.run.dataset, "The table's constraint gives a trained run its dataset."
        return self.run.dataset.open(sealed_too=sealed_too)

    def on_latest_data(self) -> Run:
        """If the patient was imported again, train on that with this run's settings. A retrain stays as it is."""
        run = self.run
        if run.parent_id or run.dataset == self.patient.dataset:
            return run
        return train(self.patient, run.model, self.open(sealed_too=True).settings)

    def check_plan(self, plan: Plan) -> None:
        self.refuse_retraining_a_retrain(plan)

    @property
    def retrains_quickly(self) -> bool:
        return PREDICTORS[self.run.model].quick

    def training_in_words(self) -> str:
        result = self.open()
        settings = result.settings
        searched = f"The preictal period ({_listed(settings.sop_grid)} min)"
        if result.model and result.model.features:
            searched += f" and the number of features ({_listed(settings.k_grid)})"
        return (
            f"Each patient's first {settings.training_seizures} lead seizures trained the model, and later ones tested "
            f"it. {searched} came from holding out one training seizure at a time."
        )


def _listed(values: Sequence[float]) -> str:
    return ", ".join(f"{value:g}" for value in values)
