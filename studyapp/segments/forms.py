"""The forms that add a set of segments, and that choose how to classify it."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import Any

from django import forms

from pipeline.segments.settings import CHOICES, CLASSIFIERS, SegmentSettings, crossed
from studyapp.core.access import Request
from studyapp.core.forms import Form
from studyapp.core.names import MAX_NAME_LENGTH
from studyapp.runs.access import managed_by
from studyapp.runs.models import Patient
from studyapp.runs.options import listed

_WORDS = {
    "": "The model's own",
    "all": "All classes",
    "binary": "Seizure against the rest",
    "grouped": "Grouped",
    "shuffled": "Shuffled, as in the papers (may leak)",
    "minmax": "Min–max",
    "forest": "Forest importance and correlation",
    "pca": "PCA",
    "chi2": "Chi-square",
    "umap-fft": "UMAP and FFT",
    "under": "Under-sampling",
    "over": "Over-sampling",
    "smote": "SMOTE",
}
"""The labels of the choices whose keys do not read well by themselves."""


def _choice(name: str, *, left_to_model: bool = False) -> forms.ChoiceField:
    """Make the field for one of `CHOICES`. With `left_to_model`, its first choice is the model's own default."""
    keys = list(CHOICES[name])
    if left_to_model:
        keys.insert(0, "")
    choices = [(key, _WORDS.get(key, key.capitalize())) for key in keys]
    return forms.ChoiceField(choices=choices, required=False)


class ListField(forms.CharField):
    """A list that is typed with commas between its items, each of which `kind` converts."""

    def __init__(self, kind: Callable[[str], Any], **options: Any) -> None:
        super().__init__(max_length=500, required=False, **options)
        self._parse = listed(kind)

    def clean(self, value: Any) -> tuple[Any, ...]:
        try:
            return self._parse(super().clean(value))
        except ArgumentTypeError as error:
            raise forms.ValidationError(f"{error}.") from None


class SegmentsForm(Form):
    """Where new segments come from: an upload, a path on the server, or some of the user's patients."""

    upload = forms.FileField(label="A labelled table, or the Bonn zip", required=False)
    path = forms.CharField(label="Or its path on the server", required=False)
    patients = forms.ModelMultipleChoiceField(
        Patient.objects.none(),
        label="Or cut four phases from your patients",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False, help_text="The file's name, if this is empty.")
    label = forms.CharField(
        label="Label column", max_length=200, required=False, help_text="Unless it is y, label, class or target."
    )
    group = forms.CharField(
        label="Group column", max_length=200, required=False, help_text="Unless it is patient, subject or recording."
    )
    seizure = ListField(
        str, label="Labels that are seizures", help_text="With commas between, unless the table's names tell."
    )

    def __init__(self, request: Request) -> None:
        super().__init__(request, files=request.FILES or None)
        if not request.user.is_staff:
            del self.fields["path"]  # It reads whatever the server's account can.
        patients = Patient.objects.filter(managed_by(request.user), datasets__isnull=False).distinct().order_by("name")
        self.fields["patients"].queryset = patients  # type: ignore[attr-defined]
        if not patients.exists():
            self.fields["patients"].help_text = "You have imported no patient with EEG or features."


class ClassifyForm(Form):
    """The settings of one classifier, or of several."""

    MAIN = ("model", "task", "split")
    """The fields that are always shown. The others are under "More choices"."""

    model = forms.ChoiceField(choices=CLASSIFIERS.choices)
    task = _choice("task")
    split = _choice("split")
    scaling = _choice("scaling", left_to_model=True)
    selection = _choice("selection", left_to_model=True)
    keep = ListField(float, label="Percentages for PCA or chi-square", help_text="Such as 90, 50. Each makes a run.")
    sampling = _choice("sampling")
    snr = ListField(float, label="Also test under noise (dB)", help_text="Such as 20, 10, 0.")
    rows = ListField(int, label="Also explain these segments", help_text="Their numbers, counted from 1.")
    epochs = forms.IntegerField(initial=SegmentSettings.epochs, required=False, label="Epochs of a network")
    ablate = forms.BooleanField(label="Compare the groups of features", required=False)

    def wanted(self) -> list[SegmentSettings]:
        """Return the settings of each run that the form asks for, which is one for each percentage to keep."""
        given = {name: value for name, value in self.cleaned_data.items() if value not in ("", ())}
        percentages = given.get("keep", ())
        return crossed(common=given | {"keep": None}, axes={"keep": percentages})
