"""This module has the forms that draft a guide, edit a step, start an interview and save typed text."""

from typing import Any

from django import forms
from django.db.models import QuerySet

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
_MAX_REVISION = 2**30
"""A revision must fit a database's integer, with room to go on counting."""


class DraftForm(Form):
    """The form that drafts a guide for some runs, in a study that exists or in a new one."""

    study = forms.ModelChoiceField(Study.objects.none(), required=False, empty_label="A new study")
    new_study = forms.CharField(label="Name of the new study", max_length=MAX_NAME_LENGTH, required=False)
    title = forms.CharField(label="Title of the guide", max_length=MAX_NAME_LENGTH, initial="Interview guide")
    runs = forms.ModelMultipleChoiceField(
        Run.objects.none(), label="Runs to show", required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, request: Request, study: Study | None, run: Run | None) -> None:
        ticked_runs: list[Any] = request.GET.getlist("run")
        if run and not ticked_runs:
            ticked_runs = [run]
        super().__init__(request, initial={"study": study, "runs": ticked_runs})
        self.fields["study"].queryset = studies_of(request.user, Right.INTERVIEW)  # type: ignore[attr-defined]
        offer_runs(self.fields["runs"], runs_of(request.user), run)


class QuestionForm(forms.Form):
    """One question in the editor of a step."""

    template_name = "core/form.html"

    text = forms.CharField(label="Question", max_length=2000, required=False)
    kind = forms.ChoiceField(choices=Question.Kind.choices, initial=Question.Kind.OPEN, required=False)
    options = LinesField(help_text="One a line. For a rating, the words for its two ends.")
    probes = LinesField(help_text="One a line. Only the interviewer sees them.")


QuestionFormSet = forms.formset_factory(QuestionForm, extra=1, max_num=MAX_QUESTIONS, validate_max=True)


def _step_kind_choices() -> list[tuple[str, str]]:
    return [(kind.key, kind.title) for kind in offered_by_name()]


def _explanation_choices() -> list[tuple[str, Any]]:
    """Return the kinds of explanation, under a heading for each sort of run."""
    of_predictors = [(key, kind.title) for key, kind in KINDS.items() if not kind.of_segments]
    of_classifiers = [(key, kind.title) for key, kind in KINDS.items() if kind.of_segments]
    return [("", "None"), ("Of a predictor", of_predictors), ("Of a classifier of segments", of_classifiers)]


class StepForm(Form):
    """The editor of a step. The forms of its questions are in `questions`."""

    title = forms.CharField(max_length=200)
    text = paragraph(label="Text for the participant", required=False)
    shows = forms.ChoiceField(label="Kind of step", required=False, choices=_step_kind_choices)
    run = forms.ModelChoiceField(Run.objects.none(), required=False, empty_label="None")
    kind = forms.ChoiceField(label="Explanation", required=False, choices=_explanation_choices)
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
        initial = vars(content) | {"picture": content.picture_id}
        super().__init__(request, files=request.FILES or None, initial=initial)
        if len(offered_by_name()) == 1:
            del self.fields["shows"]  # There is nothing to choose.

        runs = runs_for(request.user, study)
        offer_runs(self.fields["run"], runs, content.run)
        self.fields["moment"].widget.choices = self._moment_choices(runs)
        self.fields["picture"].queryset = Picture.objects.of(study).defer("content")  # type: ignore[attr-defined]
        groups = dict.fromkeys([*groups_of(study), *content.groups])
        self.fields["groups"].choices = [(group, group) for group in groups]  # type: ignore[attr-defined]
        self.questions = QuestionFormSet(
            self.data or None, initial=[vars(item) for item in content.questions], form_kwargs={"label_suffix": ""}
        )

    def _moment_choices(self, runs: QuerySet[Run]) -> list[tuple[str, str]]:
        """Return the moments or segments of the chosen run. The one that is chosen comes first, and is always there."""
        labels = {}
        if chosen := self["moment"].value():
            labels[chosen] = chosen
        labels[""] = "None, or the first that is proposed"
        run_ids = numbers([str(self["run"].value() or "")])
        run = runs.filter(pk__in=run_ids).first()
        if run and run.score:  # A sealed run has no score, and its moments are secret too.
            labels |= {key: str(place) for key, place in run.kind.places().items()}
        return list(labels.items())

    def is_valid(self) -> bool:
        return super().is_valid() and self.questions.is_valid()

    def content(self) -> StepContent:
        """Return what a valid form holds. A question that is left empty is dropped."""
        values = self.cleaned_data
        return StepContent(
            title=values["title"],
            questions=[_item_of(question) for question in self.questions.cleaned_data if question.get("text")],
            text=values["text"],
            run=values["run"],
            kind=values["kind"],
            moment=values["moment"],
            picture_id=values["picture"].pk if values["picture"] else None,
            groups=list(dict.fromkeys(values["groups"] + values["other_groups"])),
            block=values["block"],
            shows=values.get("shows", ""),
        )


def _item_of(question: dict[str, Any]) -> Item:
    """Return the content of a `QuestionForm`'s values. An open question drops any options that were typed."""
    kind = question["kind"] or Question.Kind.OPEN
    options = () if kind == Question.Kind.OPEN else question["options"]
    return Item(question["text"], kind, options, question["probes"])


class WhoForm(Form):
    """The fields that name a participant and record what they consent to."""

    pseudonym = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="Such as P7. Not a real name.")
    group = forms.CharField(max_length=MAX_NAME_LENGTH, required=False, widget=forms.TextInput({"list": "groups"}))
    may_record = forms.BooleanField(label="Consents to being recorded", required=False)
    may_quote = forms.BooleanField(label="Consents to being quoted", required=False)
    may_share = forms.BooleanField(label="Consents to sharing the transcript", required=False)


class InterviewForm(WhoForm):
    """The form that starts an interview. It offers the newest guide first."""

    guide = forms.ModelChoiceField(Guide.unscoped.none(), empty_label=None)

    def __init__(self, request: Request, study: Study, **options: Any) -> None:
        super().__init__(request, **options)
        self.fields["guide"].queryset = Guide.objects.of(study).order_by("-pk")  # type: ignore[attr-defined]


class LinkForm(Form):
    """The form that issues a link to the participant's screen."""

    hours = forms.TypedChoiceField(
        label="Valid for", coerce=int, choices=[(8, "8 hours"), (48, "2 days"), (336, "2 weeks")]
    )


class TextForm(Form):
    """A typed answer or note, as a screen saves it. `actions.save_text` explains the fields."""

    text = forms.CharField(required=False, strip=False)
    base = forms.IntegerField(min_value=0, max_value=_MAX_REVISION)
    revision = forms.IntegerField(min_value=1, max_value=_MAX_REVISION)
    editor = forms.CharField(max_length=40)

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.fields["text"].validators = []  # A pasted NUL is dropped on saving, rather than refused.
