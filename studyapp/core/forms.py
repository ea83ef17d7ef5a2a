from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.http import HttpRequest

from pipeline.errors import InputError
from studyapp.core.names import MAX_NAME_LENGTH

Result = TypeVar("Result")


class Form(forms.Form):
    template_name = "core/form.html"

    def __init__(self, request: HttpRequest, **options: Any) -> None:
        """Bound to the request's data if it is a POST."""
        super().__init__(request.POST if request.method == "POST" else None, label_suffix="", **options)

    def submit(self, action: Callable[..., Result]) -> Result | None:
        """Call `action` with the form's values. If it objects, the form shows why and keeps them."""
        if not self.is_valid():
            return None
        try:
            return action(**self.cleaned_data)
        except InputError as error:
            self.add_error(None, str(error))
            return None

    def require(self) -> dict[str, Any]:
        """The values of a form that a script sent."""
        if not self.is_valid():
            raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in self.errors.items()))
        return self.cleaned_data


def paragraph(rows: int = 3, **options: Any) -> forms.CharField:
    return forms.CharField(max_length=5000, widget=forms.Textarea({"rows": rows}), **options)


class StudyForm(Form):
    name = forms.CharField(label="Name of a new study", max_length=MAX_NAME_LENGTH)


class MemberForm(Form):
    username = forms.CharField(label="Add a member by username", max_length=150)
