"""Recording whose words a text was made from. The privacy app decides what follows from that."""

from collections.abc import Iterable

from django.db import models
from django.db.models import QuerySet

from studyapp.core.models import StudyData
from studyapp.interviews.models import Mark, Participant

InterviewIds = set[int | None]
"""None stands for words that have been deleted."""


def marks_on(row: StudyData) -> QuerySet[Mark]:
    return Mark.objects.of(row.study).filter(subject=row._meta.label_lower, subject_id=row.pk)


def interviews_behind(*rows: models.Model | None) -> InterviewIds:
    """The interviews that these rows are part of, or were made from."""
    found: InterviewIds = set()
    for row in rows:
        if not isinstance(row, StudyData):
            continue
        found.update(marks_on(row).values_list("interview", flat=True))
        if row.INTERVIEW:
            own = type(row).objects.of(row.study).filter(pk=row.pk).values_list(row.INTERVIEW, flat=True)
            found.update(pk for pk in own if pk is not None)
    return found


def mark(row: StudyData, fields: Iterable[str], interviews: Iterable[int | None]) -> None:
    """Inside a change: record that these fields of the row were made from what was said in the interviews."""
    wanted = {(field, interview) for interview in interviews for field in fields}
    if not wanted:
        return
    missing = wanted - set(marks_on(row).values_list("field", "interview"))
    Mark.objects.of(row.study).bulk_create(
        Mark(study=row.study, subject=row._meta.label_lower, subject_id=row.pk, field=field, interview_id=interview)
        for field, interview in missing
    )


def mark_as_from_deleted_words(participant: Participant, subject: str, subject_id: int, field: str) -> None:
    """Inside a change: record that a field holds words of this participant's which the study no longer has."""
    Mark.objects.of(participant.study).get_or_create(
        study=participant.study, subject=subject, subject_id=subject_id, field=field, participant=participant
    )


def copy_marks(original: StudyData, copy: StudyData, fields: Iterable[str]) -> None:
    """Inside a change, after these fields' text has been copied from one row to another."""
    for field, interview in marks_on(original).filter(field__in=fields).values_list("field", "interview"):
        mark(copy, [field], [interview])
