from typing import Any

from django import forms

from explanations.kinds import KINDS
from studyapp.core.access import Request, Right, studies_of
from studyapp.core.forms import Form, LinesField, numbers, paragraph
from studyapp.core.models import Study
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.interviews.guides import Item, StepContent
from studyapp.interviews.models import Guide, Picture, Question, Step
from studyapp.interviews.people import groups_of
from studyapp.interviews.steps import offered_by_name
from studyapp.runs.access import runs_for, runs_of
from studyapp.runs.forms import offer_runs
from studyapp.runs.models import Run

MAX_QUESTIONS = 30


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
        self.fields["study"].queryset = studies_of(request.user, Right.INTERVIEW)  # type: ignore[attr-defined]
        offer_runs(self.fields["runs"], runs_of(request.user), run)


class QuestionForm(forms.Form):
    template_name = "core/form.html"

    text = forms.CharField(label="Question", max_length=2000, required=False)
    kind = forms.ChoiceField(choices=Question.Kind.choices, initial=Question.Kind.OPEN, required=False)
    options = LinesField(help_text="One a line. For a rating, the words for its two ends.")
    probes = LinesField(help_text="One a line. Only the interviewer sees them.")


class StepForm(Form):
    title = forms.CharField(max_length=200)
    text = paragraph(label="Text for the participant", required=False)
    shows = forms.ChoiceField(
        label="Kind of step", required=False, choices=lambda: [(kind.key, kind.title) for kind in offered_by_name()]
    )
    run = forms.ModelChoiceField(Run.objects.none(), required=False, empty_label="None")
    kind = forms.ChoiceField(
        label="Explanation",
        required=False,
        choices=[
            ("", "None"),
            *(
                (name, [(key, k.title) for key, k in KINDS.items() if k.of_segments == own])
                for name, own in (("Of a predictor", False), ("Of a classifier of segments", True))
            ),
        ],
    )
    moment = forms.CharField(
        label="Moment or segment",
        required=False,
        max_length=60,
        widget=forms.Select,
        help_text="Mark your own on the run's page.",
    )
    upload = forms.FileField(label="Or a picture", required=False, widget=forms.FileInput({"accept": "image/*"}))
    picture = forms.ModelChoiceField(
        Picture.unscoped.none(), required=False, empty_label="None", label="Uploaded picture"
    )
    groups = forms.MultipleChoiceField(label="Only for", required=False, widget=forms.CheckboxSelectMultiple)
    other_groups = LinesField(label="And for these groups", rows=1)
    block = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        required=False,
        help_text="Steps of one block stay together, and blocks take turns to come first.",
    )

    def __init__(self, request: Request, study: Study, step: Step | None) -> None:
        content = StepContent.of(step) if step else StepContent("", [])
        super().__init__(request, files=request.FILES or None, initial=vars(content) | {"picture": content.picture_id})
        if len(offered_by_name()) == 1:
            del self.fields["shows"]  # There is nothing to choose.
        self._runs = runs_for(request.user, study)
        offer_runs(self.fields["run"], self._runs, content.run)
        groups = dict.fromkeys([*groups_of(study), *content.groups])
        self.fields["groups"].choices = [(group, group) for group in groups]  # type: ignore[attr-defined]
        self.fields["picture"].queryset = Picture.objects.of(study).defer("content")  # type: ignore[attr-defined]
        self.fields["moment"].widget.choices = self._moments(str(self["run"].value() or ""), self["moment"].value())
        sets = forms.formset_factory(QuestionForm, extra=1, max_num=MAX_QUESTIONS, validate_max=True)
        self.questions = sets(
            self.data or None, initial=[vars(item) for item in content.questions], form_kwargs={"label_suffix": ""}
        )

    def _moments(self, run_id: str, chosen: str) -> list[tuple[str, str]]:
        choices = {"": "None, or the first that is proposed"}
        run = self._runs.filter(pk__in=numbers([run_id])).first()
        if run and run.score:
            choices |= {key: str(place) for key, place in run.kind.places().items()}
        return list((({chosen: chosen} if chosen else {}) | choices).items())

    def is_valid(self) -> bool:
        return super().is_valid() and self.questions.is_valid()

    def content(self) -> StepContent:
        """A question that is left empty is dropped."""
        values = self.cleaned_data
        items = [
            Item(q["text"], q["kind"] or "open", q["options"] if q["kind"] not in ("", "open") else (), q["probes"])
            for q in self.questions.cleaned_data
            if q.get("text")
        ]
        return StepContent(
            questions=items,
            shows=values.get("shows", ""),
            picture_id=values["picture"].pk if values["picture"] else None,
            groups=list(dict.fromkeys(values["groups"] + values["other_groups"])),
            **{name: values[name] for name in ("title", "text", "run", "kind", "moment", "block")},
        )


class WhoForm(Form):
    pseudonym = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="Such as P7. Not a real name.")
    group = forms.CharField(max_length=MAX_NAME_LENGTH, required=False, widget=forms.TextInput({"list": "groups"}))
    may_record = forms.BooleanField(label="Consents to being recorded", required=False)
    may_quote = forms.BooleanField(label="Consents to being quoted", required=False)
    may_share = forms.BooleanField(label="Consents to sharing the transcript", required=False)


class InterviewForm(WhoForm):
    guide = forms.ModelChoiceField(Guide.unscoped.none(), empty_label=None)

    def __init__(self, request: Request, study: Study, **options: Any) -> None:
        super().__init__(request, **options)
        self.fields["guide"].queryset = Guide.objects.of(study).order_by("-pk")  # type: ignore[attr-defined]


class LinkForm(Form):
    hours = forms.TypedChoiceField(
        label="Valid for", coerce=int, choices=[(8, "8 hours"), (48, "2 days"), (336, "2 weeks")]
    )


class TextForm(Form):
    text = forms.CharField(required=False, strip=False)
    base = forms.IntegerField(min_value=0, max_value=2**30)
    revision = forms.IntegerField(min_value=1, max_value=2**30)
    editor = forms.CharField(max_length=40)

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.fields["text"].validators = []  # A pasted NUL is dropped on saving, rather than refused.
