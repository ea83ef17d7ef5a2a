"""Offering runs in the forms of other apps."""

from django import forms
from django.db.models import QuerySet

from studyapp.runs import cohorts
from studyapp.runs.kinds import CLASSIFIER
from studyapp.runs.models import Patient, Run


def offer_runs(field: forms.Field, among: QuerySet[Run], also: Run | None = None) -> None:
    """Let a model choice field offer each patient's latest runs, and the classifiers that have explanations.

    Args:
        field: The field, which is changed in place.
        among: The runs that the user may use.
        also: One more run to offer, such as the one that is chosen already.
    """
    assert isinstance(field, forms.ModelChoiceField)
    patients = Patient.objects.filter(pk__in=among.values("patient"))
    explained = among.filter(CLASSIFIER.condition, parent=None, whole_score__explained=True)
    offered_ids = [run.pk for run in cohorts.latest_runs(patients)]
    offered_ids += [run.pk for run in explained if run.score]
    if also:
        offered_ids.append(also.pk)
    runs = Run.objects.filter(pk__in=offered_ids).select_related("patient", "segments")

    choices: list[tuple[int | str, object]] = [(run.pk, str(run)) for run in cohorts.in_order(runs)]
    if field.empty_label is not None:
        choices.insert(0, ("", field.empty_label))
    field.queryset = runs
    field.widget.choices = choices
    field.help_text = "Using a run of your own adds its patient to the study, whose members then see it."
