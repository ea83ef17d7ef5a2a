"""Every write to quotations, codes and themes."""

from contextlib import suppress
from typing import Any, TypeVar

from django.contrib.auth.models import User
from django.db.models import ProtectedError

from analysis.qualitative.anchoring import find_again, relocate
from pipeline.errors import InputError
from studyapp.coding.models import Code, Coding, Quotation, Theme
from studyapp.core.access import change
from studyapp.core.models import Study
from studyapp.core.names import clean_name, find_named
from studyapp.interviews.models import Answer

Named = TypeVar("Named", bound=Code | Theme)


def apply_code(user: User, answer: Answer, start: int, end: int, words: str, code: str) -> Coding:
    """Code the `words` at [start, end), less the space around them. A new name makes a new code."""
    study = answer.study
    with change(user, study, "apply_code") as entry:
        text = Answer.objects.of(study).select_for_update().get(pk=answer.pk).text
        if not 0 <= start <= end <= len(text) or text[start:end] != words.replace("\r\n", "\n"):
            raise InputError(
                "This answer has changed since the page was loaded. Reload it, and select the words again."
            )
        words = text[start:end].strip()
        if not words:
            raise InputError("Select some words first.")
        start = text.index(words, start)
        place = {
            "answer": answer,
            "start": start,
            "end": start + len(words),
            "text": words,
            "detached": False,
        }
        quotations = Quotation.objects.of(study)
        quotation = quotations.filter(**place).first() or quotations.create(study=study, **place)
        name, codes = clean_name(code, "a code"), Code.objects.of(study)
        chosen = find_named(codes, name) or codes.create(study=study, name=name)
        coding, _ = Coding.objects.of(study).get_or_create(study=study, quotation=quotation, code=chosen, coder=user)
        return entry.about(coding, quotation=quotation.pk, code=chosen.pk)


def remove_coding(user: User, coding: Coding) -> None:
    """The quotation goes with its last code, unless a conjecture was raised from it."""
    quotation = coding.quotation
    with change(user, coding.study, "remove_coding") as entry:
        entry.about(coding, answer=quotation.answer_id, start=quotation.start, end=quotation.end, code=coding.code_id)
        coding.delete()
        if not quotation.codings.exists():
            with suppress(ProtectedError):
                quotation.delete()


def follow_edit(answer: Answer, old_text: str, **_: Any) -> None:
    """Move an answer's quotations with their words. Those whose words were touched keep the old ones."""
    for quotation in answer.quotations.all():
        if not quotation.detached:
            place = relocate(old_text, answer.text, quotation.start, quotation.end)
        else:
            place = None if quotation.text in old_text else find_again(answer.text, quotation.text)
        quotation.start, quotation.end = place or (quotation.start, quotation.end)
        quotation.detached = place is None
        quotation.save()


def create_theme(user: User, study: Study, name: str, description: str = "") -> Theme:
    return describe(user, Theme(study=study), name, description)


def describe(user: User, row: Named, name: str, description: str) -> Named:
    """Name and describe a code or a theme."""
    kind = row._meta.model_name
    with change(user, row.study, f"describe_{kind}") as entry:
        name = clean_name(name, f"a {kind}")
        if find_named(type(row).objects.of(row.study).exclude(pk=row.pk), name):
            raise InputError(f"Another {kind} has that name. Choose a different one.")
        row.name, row.description = name, description
        row.save()
        return entry.about(row)


def group_code(user: User, code: Code, theme: Theme | None) -> None:
    with change(user, code.study, "group_code") as entry:
        if theme and theme.study_id != code.study_id:
            raise InputError("That theme belongs to another study.")
        entry.about(code, before=code.theme_id, after=theme.pk if theme else None)
        code.theme = theme
        code.save(update_fields=["theme"])


def delete(user: User, row: Code | Theme) -> None:
    """A theme's codes stay, ungrouped. A code that is in use is refused."""
    with change(user, row.study, f"delete_{row._meta.model_name}") as entry:
        try:
            entry.about(row).delete()
        except ProtectedError:
            raise InputError("This code is in use. Remove it from its quotations first.") from None
