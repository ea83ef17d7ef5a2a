"""Guides, participants and interviews."""

from studyapp.interviews.models.guides import RATING_POINTS, Guide, Picture, Question, Step
from studyapp.interviews.models.interviews import Event, Interview, Response, Source
from studyapp.interviews.models.marks import Mark
from studyapp.interviews.models.people import GROUPS, Identity, Participant

__all__ = [
    "GROUPS",
    "RATING_POINTS",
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
