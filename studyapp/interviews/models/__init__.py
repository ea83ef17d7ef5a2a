"""This package defines guides, participants and interviews."""

from studyapp.interviews.models.guides import Guide, Picture, Question, Step
from studyapp.interviews.models.interviews import Event, Interview, Response, Source
from studyapp.interviews.models.marks import Mark
from studyapp.interviews.models.people import GROUPS, NO_GROUP, Identity, Participant

__all__ = [
    "GROUPS",
    "NO_GROUP",
    "Event",
    "Guide",
    "Identity",
    "Interview",
    "Mark",
    "Participant",
    "Picture",
    "Question",
    "Response",
    "Source",
    "Step",
]
