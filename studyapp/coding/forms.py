"""These forms check what coders send: codings, corrections, changes to the codebook and memos."""

from collections.abc import Collection
from typing import Any

from django import forms
from django.utils.html import escape
from django.utils.safestring import mark_safe

from studyapp.coding.codebook import Tree
from studyapp.coding.models import Code
from studyapp.core.access import Request
from studyapp.core.forms import Form, paragraph
from studyapp.core.models import Study
from studyapp.core.names import MAX_NAME_LENGTH

_LONGEST_REASON = 1000
_LONGEST_OPTION = 80


def _reason_field() -> forms.CharField:
    return forms.CharField(label="Why", max_length=_LONGEST_REASON, required=False)


def posted_reason(request: Request) -> str:
    """Return the reason that was typed beside a button which has no form class."""
    return request.POST.get("reason", "")[:_LONGEST_REASON]


class CodesForm(Form):
    """This form's choice fields accept the study's codes.

    Templates draw those fields with `code_options`, which is quicker than Django's widget for hundreds of codes.
    """

    def __init__(self, request: Request, study: Study, **options: Any) -> None:
        super().__init__(request, **options)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField):
                field.queryset = Code.objects.of(study)


def _code_field(required: bool = True) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(Code.unscoped.none(), required=required)


class CodingForm(CodesForm):
    """This form codes some words with an existing code, a named one, or else the words themselves."""

    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)
    words = forms.CharField(strip=False)
    code = _code_field(required=False)
    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)


class CorrectionForm(Form):
    """This form replaces the range [start, end) of a text, as it stood at `revision`, with `words`."""

    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)
    revision = forms.IntegerField(min_value=0)
    words = forms.CharField(strip=False, required=False)
    speaker = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)


class NewCodeForm(CodesForm):
    """This form adds a code, a category or a theme to the codebook."""

    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    kind = forms.ChoiceField(choices=Code.Kind.choices)
    parent = _code_field(required=False)


class DescriptionForm(Form):
    """This form edits a code's name, definition and colour."""

    name = forms.CharField()
    kind = forms.ChoiceField(choices=Code.Kind.choices)
    description = paragraph(label="Definition", required=False)
    examples = paragraph(2, required=False)
    lesson = paragraph(2, required=False, help_text="What a theme teaches, in a sentence or two.")
    colour = forms.RegexField(r"^#[0-9a-fA-F]{6}$", widget=forms.TextInput({"type": "color"}))
    core = forms.BooleanField(label="The core category", required=False)
    reason = _reason_field()


class MoveForm(CodesForm):
    """This form moves codes under another, or to the top level if `parent` is empty."""

    parent = _code_field(required=False)
    reason = _reason_field()


class MergeForm(CodesForm):
    """This form merges a code into another."""

    into = _code_field()
    reason = _reason_field()


class SplitForm(Form):
    """This form names the new code that takes some of a code's quotations."""

    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    reason = _reason_field()


class LinkForm(CodesForm):
    """This form links two codes on the theory map."""

    origin = _code_field()
    kind = forms.CharField(max_length=MAX_NAME_LENGTH)
    target = _code_field()


class MemoForm(Form):
    """This form writes or edits a memo."""

    text = forms.CharField(max_length=100_000, required=False, widget=forms.Textarea({"rows": 8}), label="Memo")


class SaturationForm(forms.Form):
    """This form sets the three parameters of Guest's method for assessing saturation."""

    template_name = "core/form.html"

    base = forms.IntegerField(label="Base size", min_value=1, max_value=1000, initial=4)
    run = forms.IntegerField(label="Run length", min_value=1, max_value=100, initial=2)
    threshold = forms.FloatField(label="Threshold, in %", min_value=0, max_value=100, initial=5)

    def parameters(self) -> dict[str, Any]:
        """Return the parameters with the threshold as a share, or none unless the form is filled in and valid."""
        if not self.is_valid():
            return {}
        return self.cleaned_data | {"threshold": self.cleaned_data["threshold"] / 100}


def code_options(tree: Tree, selected: Collection[int] = ()) -> str:
    """Return the HTML of an `<option>` for every code, indented by its depth in the tree."""
    options = []
    for code, depth in tree.walk():
        attribute = " selected" if code.pk in selected else ""
        indent = "&emsp;" * depth
        name = escape(code.name[:_LONGEST_OPTION])
        options.append(f'<option value="{code.pk}"{attribute}>{indent}{name}</option>')
    return mark_safe("".join(options))
