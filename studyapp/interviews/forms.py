from typing import Any

from django import forms

from explanations.kinds import KINDS
from studyapp.core.access import Request, studies_of
from studyapp.core.forms import Form, paragraph
from studyapp.core.models import Study
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.interviews.guides import StepContent
from studyapp.interviews.models import Guide, Step
from studyapp.runs.forms import MomentField, offer_runs
from studyapp.runs.models import Run


class DraftForm(Form):
    study = forms.ModelChoiceField(Study.objects.none(), required=False, empty_label="A new study")
    new_study = forms.CharField(label="Name of the new study", max_length=MAX_NAME_LENGTH, required=False)
    title = forms.CharField(label="Title of the guide", max_length=MAX_NAME_LENGTH, initial="Interview guide")
    runs = forms.ModelMultipleChoiceField(
        Run.objects.none(), label="Runs to show", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, request: Request, study: Study | None, run: Run | None) -> None:
        super().__init__(
            request, initial={"study": study, "runs": request.GET.getlist("run") or ([run] if run else [])}
        )
        self.fields["study"].queryset = studies_of(request.user)  # type: ignore[attr-defined]
        offer_runs(self.fields["runs"], run)


class StepForm(Form):
    title = forms.CharField(max_length=200)
    text = paragraph(label="Text for the participant", required=False)
    run = forms.ModelChoiceField(Run.objects.none(), required=False, empty_label="None")
    kind = forms.ChoiceField(
        label="Explanation",
        required=False,
        choices=[("", "None"), *((key, k.title) for key, k in KINDS.items())],
    )
    moment = MomentField(
        required=False, help_text="Its end, for explanations of a moment. Left empty, one is proposed."
    )
    questions = paragraph(5, required=False, help_text="One open question a line.")

    def __init__(self, request: Request, step: Step | None) -> None:
        initial = {}
        if step:
            content = StepContent.of(step)
            initial = vars(content) | {"questions": "\n".join(content.questions)}
        super().__init__(request, initial=initial)
        offer_runs(self.fields["run"], step.run if step else None)

    def clean_questions(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["questions"].splitlines() if line.strip()]


class InterviewForm(Form):
    pseudonym = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="Such as P7. Not a real name.")
    group = forms.CharField(max_length=MAX_NAME_LENGTH, required=False, widget=forms.TextInput({"list": "groups"}))
    guide = forms.ModelChoiceField(Guide.unscoped.none(), empty_label=None)

    def __init__(self, request: Request, study: Study, **options: Any) -> None:
        super().__init__(request, **options)
        self.fields["guide"].queryset = Guide.objects.of(study).order_by("-pk")  # type: ignore[attr-defined]


class AnswerForm(Form):
    text = forms.CharField(required=False, strip=False)
    base = forms.IntegerField(min_value=0, max_value=2**30)
    revision = forms.IntegerField(min_value=1, max_value=2**30)
    editor = forms.CharField(max_length=40)

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.fields["text"].validators = []  # A pasted NUL is dropped on saving, rather than refused.
