from typing import Any

from django import forms
from django.http import HttpRequest

from analysis.conjectures import TESTS, Plan
from pipeline.predictors import PREDICTORS
from studyapp.core.forms import Form, paragraph
from studyapp.core.models import Study
from studyapp.runs.models import Run

_NAMES = "With commas: features, families or bands; or electrodes, a lobe, left, right or focus."


class ConjectureForm(Form):
    claim = paragraph(help_text="In plain words, and such that a test could show it to be wrong.")
    run = forms.ModelChoiceField(Run.objects.none(), label="The run it is about")
    cohort = forms.BooleanField(
        required=False, label="It is about every patient of this study with a run of this model"
    )


class PlanForm(Form):
    test = forms.ChoiceField(
        choices=lambda: [(name, f"{name}: {TESTS[name].title}") for name in TESTS], initial="muscle"
    )
    only = forms.CharField(max_length=500, required=False, help_text=_NAMES)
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
            if tests := [test for test in TESTS if name in TESTS[test].takes]:
                field.widget.attrs["data-for"] = " ".join(tests)

    def fit_to(self, run: Run) -> None:
        """Offer only the tests that apply to such a run."""
        choices = [(test.key, f"{test.key}: {test.title}") for test in run.kind.tests()]
        self.fields["test"].choices = choices  # type: ignore[attr-defined]
        self.fields["only"].help_text = run.kind.parts_help

    def plan(self) -> Plan:
        """Without what was typed for another test and then hidden."""
        values = self.cleaned_data
        return Plan(**{name: values[name] for name in ("test", "margin", *TESTS[values["test"]].takes)})


class AdminRunsForm(PlanForm):
    study = forms.ModelChoiceField(Study.objects.none(), empty_label=None)
    field_order = ["study"]
