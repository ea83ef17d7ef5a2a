"""These forms raise a conjecture, choose its test, and hold data back."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.http import HttpRequest

from analysis.conjectures import TESTS, Plan
from pipeline.predictors import PREDICTORS
from studyapp.core.forms import Form, paragraph
from studyapp.core.models import Study
from studyapp.runs.models import Patient, Run

_PARTS_HELP = "With commas: features, families or bands; or electrodes, a lobe, left, right or focus."


def _test_choices(tests: Iterable[Any]) -> list[tuple[str, str]]:
    return [(test.key, f"{test.key}: {test.title}") for test in tests]


class ConjectureForm(Form):
    """This form raises a conjecture. Its view says which runs it offers."""

    claim = paragraph(help_text="In plain words, and such that a test could show it to be wrong.")
    run = forms.ModelChoiceField(Run.objects.none(), label="The run it is about")
    cohort = forms.BooleanField(
        required=False, label="It is about every patient of this study with a run of this model"
    )


class PlanForm(Form):
    """This form chooses a test and its options. It has every test's fields, and the page shows the chosen one's."""

    test = forms.ChoiceField(choices=lambda: _test_choices(TESTS[key] for key in TESTS), initial="muscle")
    only = forms.CharField(max_length=500, required=False, help_text=_PARTS_HELP)
    without = forms.CharField(max_length=500, required=False)
    event = forms.CharField(max_length=120, required=False, label="Only events whose label contains")
    forecaster = forms.BooleanField(required=False, label="Compare with the circadian forecaster")
    sop = forms.FloatField(required=False, label="SOP in minutes")
    threshold = forms.FloatField(required=False)
    model = forms.ChoiceField(choices=[("", "The same"), *PREDICTORS.choices()], required=False)
    margin = forms.FloatField(initial=Plan.margin, label="Margin: the smallest effect that matters")

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        super().__init__(request, **options)
        for name, field in self.fields.items():
            tests_with_field = [key for key in TESTS if name in TESTS[key].takes]
            if tests_with_field:
                field.widget.attrs["data-for"] = " ".join(tests_with_field)

    def fit_to(self, run: Run) -> None:
        """Offer only the tests that apply to such a run."""
        self.fields["test"].choices = _test_choices(run.kind.tests())  # type: ignore[attr-defined]
        self.fields["only"].help_text = run.kind.parts_help

    def plan(self) -> Plan:
        """Return the valid form's plan, without what was typed for another test and then hidden."""
        values = self.cleaned_data
        options = {name: values[name] for name in TESTS[values["test"]].takes}
        return Plan(test=values["test"], margin=values["margin"], **options)


class AdminRunsForm(PlanForm):
    """This form tests runs from the admin, and so also asks which study keeps the conjectures."""

    study = forms.ModelChoiceField(Study.objects.none(), empty_label=None)
    field_order = ["study"]


class SealForm(Form):
    """This form holds back a patient, or their last seizures. Its view says which patients it offers."""

    patient = forms.ModelChoiceField(Patient.objects.none(), help_text="One of your own, who is added to this study.")
    last = forms.IntegerField(
        label="How many of the last seizures", min_value=1, required=False, help_text="Empty for the whole patient."
    )
