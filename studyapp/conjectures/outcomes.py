"""This module judges an attempt's findings, and holds the result that pages, commands and reports show."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from analysis.conjectures.finding import Judgement, across
from studyapp.runs.kinds.values import TestedRun


class Standing(StrEnum):
    """A verdict's standing says whether its data could have shaped the claim."""

    EXPLORATORY = "exploratory"
    CONFIRMATORY = "confirmatory"
    """Only data that nobody could have seen when the test was registered was judged."""


@dataclass(frozen=True)
class PatientOutcome(Judgement):
    """This is the verdict on one run."""

    run: int
    patient: str
    """The name of the run's patient, or of its segments."""
    retrains: list[int]
    """The IDs of the runs that the test trained."""


@dataclass(frozen=True)
class Outcome(Judgement):
    """This is the verdict on a conjecture, with the verdict on each run that was tested."""

    standing: Standing
    attempts: int
    """How many different attempts the p-values are adjusted for."""
    patients: list[PatientOutcome]


def judge(tested: Sequence[TestedRun], *, cohort: bool, confirmatory: bool, attempts: int) -> Outcome:
    """Judge the findings on one run, or on a cohort as a whole, allowing for the number of attempts."""
    findings = [row.finding for row in tested]
    overall = across(findings) if cohort else findings[0]
    patients = [
        PatientOutcome(**vars(row.finding.judged(attempts)), run=row.run, patient=row.name, retrains=row.retrains)
        for row in tested
    ]
    standing = Standing.CONFIRMATORY if confirmatory else Standing.EXPLORATORY
    return Outcome(**vars(overall.judged(attempts)), standing=standing, attempts=attempts, patients=patients)
