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


def reason() -> forms.CharField:
    return forms.CharField(label="Why", max_length=1000, required=False)


class CodesForm(Form):
    """Its code fields offer the study's codes. Templates draw them with `options`, which is quicker for hundreds."""

    def __init__(self, request: Request, study: Study, **options: Any) -> None:
        super().__init__(request, **options)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField):
                field.queryset = Code.objects.of(study)


def code_field(required: bool = True) -> forms.ModelChoiceField:
    return forms.ModelChoiceField(Code.unscoped.none(), required=required)


class CodingForm(CodesForm):
    """With neither a code nor a name, the words are the name."""

    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)
    words = forms.CharField(strip=False)
    code = code_field(required=False)
    name = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)


class CorrectionForm(Form):
    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)
    revision = forms.IntegerField(min_value=0)
    words = forms.CharField(strip=False, required=False)
    speaker = forms.CharField(max_length=MAX_NAME_LENGTH, required=False)


class NewCodeForm(CodesForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    kind = forms.ChoiceField(choices=Code.Kind.choices)
    parent = code_field(required=False)


class DescriptionForm(Form):
    name = forms.CharField()
    kind = forms.ChoiceField(choices=Code.Kind.choices)
    description = paragraph(label="Definition", required=False)
    examples = paragraph(2, required=False)
    lesson = paragraph(2, required=False, help_text="What a theme teaches, in a sentence or two.")
    colour = forms.RegexField(r"^#[0-9a-fA-F]{6}$", widget=forms.TextInput({"type": "color"}))
    core = forms.BooleanField(label="The core category", required=False)
    reason = reason()


class MoveForm(CodesForm):
    parent = code_field(required=False)
    reason = reason()


class MergeForm(CodesForm):
    into = code_field()
    reason = reason()


class SplitForm(Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    reason = reason()


class LinkForm(CodesForm):
    origin = code_field()
    kind = forms.CharField(max_length=MAX_NAME_LENGTH)
    target = code_field()


class MemoForm(Form):
    text = forms.CharField(max_length=100_000, required=False, widget=forms.Textarea({"rows": 8}), label="Memo")


class GuestForm(forms.Form):
    template_name = "core/form.html"

    base = forms.IntegerField(label="Base size", min_value=1, max_value=1000, initial=4)
    run = forms.IntegerField(label="Run length", min_value=1, max_value=100, initial=2)
    threshold = forms.FloatField(label="Threshold, in %", min_value=0, max_value=100, initial=5)


def options(tree: Tree, chosen: Any = ()) -> str:
    rows = (
        f'<option value="{c.pk}"{" selected" * (c.pk in chosen)}>{"&emsp;" * depth}{escape(c.name[:80])}</option>'
        for c, depth in tree.walk()
    )
    return mark_safe("".join(rows))
