"""The index of what lies in the home folder."""

from studyapp.runs.models.base import SEALED, Stored
from studyapp.runs.models.imports import Import, SegmentImport
from studyapp.runs.models.log import DataChange
from studyapp.runs.models.patients import Dataset, Patient, Seal
from studyapp.runs.models.runs import ExplanationJob, MarkedMoment, Run, Training
from studyapp.runs.models.segment_sets import SegmentSet

__all__ = [
    "SEALED",
    "DataChange",
    "Dataset",
    "ExplanationJob",
    "Import",
    "MarkedMoment",
    "Patient",
    "Run",
    "Seal",
    "SegmentImport",
    "SegmentSet",
    "Stored",
    "Training",
]
