"""This module defines the record of whose words a researcher's text holds."""

from django.db import models

from studyapp.core.models import StudyData
from studyapp.interviews.models.interviews import Interview
from studyapp.interviews.models.people import Participant


class Mark(StudyData):
    """One field of a claim, memo, code, logged reason or step was made from what was said in an interview.

    A mark outlasts its row, which an undo may bring back, and it outlasts a withdrawal.
    """

    subject = models.CharField(max_length=60)
    """The label of the row's model, such as `coding.memo`."""
    subject_id = models.BigIntegerField()
    field = models.CharField(max_length=30)
    interview = models.ForeignKey(Interview, models.SET_NULL, null=True, related_name="marks")
    """The interview, or None once those words have been deleted, when no consent can cover them any more."""
    participant = models.ForeignKey(Participant, models.SET_NULL, null=True, related_name="+")
    """Whose the deleted words were, so that a later withdrawal finds the text."""

    class Meta:
        indexes = [models.Index(fields=["subject", "subject_id"], name="marks_of_a_row")]

    def __str__(self) -> str:
        return f"Mark {self.pk}"
