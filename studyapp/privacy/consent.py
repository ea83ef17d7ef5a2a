"""What a participant has agreed to, and so which interviews may be used outside the study."""

from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Exists, OuterRef

from studyapp.core.models import Study
from studyapp.interviews.models import Interview, Mark, Source
from studyapp.privacy.approval import standing_approvals


class Use(StrEnum):
    """A way in which words leave a study."""

    QUOTE = "quote"
    SHARE = "share"


@dataclass(frozen=True)
class Omission:
    """Some people whose words are left out for one reason."""

    reason: str
    pseudonyms: list[str]

    def __str__(self) -> str:
        return f"Left out, {self.reason}: {', '.join(self.pseudonyms)}."


@dataclass(frozen=True)
class Permission:
    interviews: dict[int, Interview]
    """Those that may be used, by their IDs."""
    omissions: list[Omission]
    checksums: dict[int, str]
    """Of the texts of those that may be used."""


def permission_for(study: Study, use: Use) -> Permission:
    """An interview may be used if its participant consents to that, and it is unchanged since it was approved."""
    approved = standing_approvals(study)
    has_text = Exists(Source.objects.of(study).filter(interview=OuterRef("pk")))
    has_marks = Exists(Mark.objects.of(study).filter(interview=OuterRef("pk")))
    allowed: dict[int, Interview] = {}
    left_out = defaultdict(set)
    for interview in Interview.objects.of(study).select_related("participant").annotate(spoke=has_text | has_marks):
        person = interview.participant
        if person.withdrawn:
            left_out["having withdrawn"].add(person.pseudonym)
        elif use in person.consents and interview.pk in approved:
            allowed[interview.pk] = interview
        elif interview.spoke:
            reason = "not yet anonymised and approved" if use in person.consents else f"without consent to {use}"
            left_out[reason].add(person.pseudonym)
    omissions = [Omission(reason, sorted(people)) for reason, people in left_out.items()]
    return Permission(allowed, omissions, {pk: approved[pk].checksum for pk in allowed})
