"""The models that every app builds on."""

from studyapp.core.models.accounts import (
    GeneratedPassword,
    HeldMembership,
    Invitation,
    Inviter,
    LoginAttempt,
    PasswordLink,
)
from studyapp.core.models.actions import Action
from studyapp.core.models.changes import Change, Snapshot, image_of
from studyapp.core.models.jobs import Job
from studyapp.core.models.studies import Membership, ScopedManager, Study, StudyData

__all__ = [
    "Action",
    "Change",
    "GeneratedPassword",
    "HeldMembership",
    "Invitation",
    "Inviter",
    "Job",
    "LoginAttempt",
    "Membership",
    "PasswordLink",
    "ScopedManager",
    "Snapshot",
    "Study",
    "StudyData",
    "image_of",
]
