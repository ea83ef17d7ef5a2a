from typing import Any

from django import forms

from studyapp.coding.models import Theme
from studyapp.core.access import Request
from studyapp.core.forms import Form, paragraph
from studyapp.core.models import Study
from studyapp.core.names import MAX_NAME_LENGTH


class CodingForm(Form):
    start = forms.IntegerField(min_value=0)
    end = forms.IntegerField(min_value=0)
    words = forms.CharField(strip=False)
    code = forms.CharField(max_length=MAX_NAME_LENGTH)


class DescriptionForm(Form):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    description = paragraph(required=False)


class GroupingForm(Form):
    theme = forms.ModelChoiceField(Theme.unscoped.none(), required=False)

    def __init__(self, request: Request, study: Study, **options: Any) -> None:
        super().__init__(request, **options)
        self.fields["theme"].queryset = Theme.objects.of(study)  # type: ignore[attr-defined]
