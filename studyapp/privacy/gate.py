"""The one way by which a study's words leave the server. Every export, report and deck of slides is made through it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q

from analysis.qualitative.anchoring import applied
from analysis.qualitative.privacy.contacts import parts_of_contact
from analysis.qualitative.privacy.names import forms_of_person
from analysis.qualitative.privacy.phrases import PhraseFinder
from analysis.qualitative.privacy.shared_runs import Run, runs_among, runs_of, spans_of
from pipeline.errors import InputError
from studyapp.coding.models import Code
from studyapp.core.access import Right, change, rights_of
from studyapp.core.models import Action, Study, StudyData
from studyapp.interviews.models import Identity, Source
from studyapp.privacy.consent import Use, permission_for
from studyapp.privacy.speech import Speech
from studyapp.privacy.texts import Text, marks_of, spoken_texts, written_texts

WITHHELD = "[withheld]"
NAME = "[name]"


class Gate:
    """Says which interviews may be used in one way, and gives the researchers' own texts without the others' words."""

    def __init__(self, study: Study, use: Use) -> None:
        self.study = study
        self.permission = permission_for(study, use)
        self.interviews = self.permission.interviews
        self._marks = marks_of(study)

    def withholds(self, row: StudyData, field: str) -> bool:
        """Whether this field was made from an interview that may not be used."""
        return not self._marks.get((row._meta.label_lower, row.pk, field), set()) <= self.interviews.keys()

    def text(self, row: StudyData, field: str) -> str:
        """A field of a row, as far as it may be shown."""
        value = getattr(row, field)
        return WITHHELD if value and self.withholds(row, field) else self.clean(value)

    def name(self, code: Code) -> str:
        return f"In-vivo code {code.pk}" if self.withholds(code, "name") else self.clean(code.name)

    def clean(self, text: str) -> str:
        """A researcher's text without participants' names and contact details, or words that may not be used."""
        if text in self._withheld_values:
            return WITHHELD
        text = applied(text, [(start, end, WITHHELD) for start, end in spans_of(self._withheld_runs, text)])
        for words in self._withheld_quotations:
            text = text.replace(words, WITHHELD)
        names = [match for match in self._identifiers.find(text) if not match.is_doubtful]
        return applied(text, [(match.start, match.end, NAME) for match in names])

    def withheld_texts(self) -> list[Text]:
        return [text for text in self._written if not text.made_from <= self.interviews.keys()]

    @cached_property
    def _written(self) -> list[Text]:
        return written_texts(self.study)

    @cached_property
    def _withheld_values(self) -> set[str]:
        return {text.value for text in self.withheld_texts() if " " in text.value}

    @cached_property
    def _withheld_speech(self) -> Speech:
        return Speech(self.study, list(Source.objects.of(self.study).exclude(interview__in=self.interviews)))

    @cached_property
    def _withheld_runs(self) -> set[Run]:
        """The runs of words that researchers have copied from an interview which may not be used, and from no other."""
        runs = self._withheld_speech.runs_among({run for text in self._written for run in runs_of(text.value)})
        if runs:
            runs -= runs_among(
                runs, [text.value for text in spoken_texts(self.study, Q(interview__in=self.interviews))]
            )
        return runs

    @cached_property
    def _withheld_quotations(self) -> list[str]:
        written = "\n".join(text.value for text in self._written)
        return [words for words in self._withheld_speech.short_quotations if words in written]

    @cached_property
    def _identifiers(self) -> PhraseFinder:
        identities = Identity.objects.of(self.study)
        return PhraseFinder(
            phrase for each in identities for phrase in forms_of_person(each.name) + parts_of_contact(each.contact)
        )


@dataclass(frozen=True)
class Release:
    content: bytes
    warnings: list[str]
    """Whom the file leaves out, and why."""


def release(
    user: User, study: Study, use: Use, what: str, write: Callable[[Gate], bytes], needs: Right = Right.MANAGE
) -> Release:
    """Write a file through the gate, and log that it left. `what` names the file's kind for the log."""
    if needs not in rights_of(user, study):
        raise PermissionDenied
    gate = Gate(study, use)
    content = write(gate)  # Outside the transaction, which would hold up everyone else.
    with change(user, study, Action.EXPORT, needs) as entry:
        if not gate.permission.checksums.items() <= permission_for(study, use).checksums.items():
            raise InputError("An interview or its consent changed while the file was being written. Try again.")
        entry.about(study, action=what)
    return Release(content, list(map(str, gate.permission.omissions)))
