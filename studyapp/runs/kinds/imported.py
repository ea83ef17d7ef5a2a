"""The run of someone else's model, of which only the output was imported."""

from analysis.conjectures import NO_MODEL, Plan
from pipeline.errors import InputError
from studyapp.runs import cohorts
from studyapp.runs.kinds.predictor import PredictorRun
from studyapp.runs.models import Patient, Run


class ImportedOutput(PredictorRun):
    """Imported output is scored and plotted like any predictor's, but it has no model to explain or retrain."""

    has_model = False

    def patient_data(self, *, sealed_too: bool = False) -> None:
        return None

    def on_latest_data(self) -> Run:
        """Return the patient's latest output under this model's name."""
        latest = cohorts.latest_runs(Patient.objects.filter(pk=self.patient.pk))
        return latest.filter(model=self.run.model).first() or self.run

    def check_plan(self, plan: Plan) -> None:
        if plan.entry.retrains:
            raise InputError(NO_MODEL)

    def training_in_words(self) -> str:
        return "The model's output was imported."
