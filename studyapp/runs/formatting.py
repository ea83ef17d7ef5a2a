"""Scores in words, the same on pages and in the terminal."""

from collections.abc import Iterable
from typing import Any

from studyapp.core.command import as_table
from studyapp.runs.models import Run

UNDEFINED = "undefined"


def number(value: float | None, digits: int = 3) -> str:
    return UNDEFINED if value is None else f"{value:.{digits}f}"


def p_value(value: float | None) -> str:
    return "< 0.001" if value is not None and value < 0.001 else number(value)


def percent(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.1%}"


def verdict(score: dict[str, Any]) -> str:
    """Whether a run is above chance, with the reason where its p-value alone would say that it is."""
    from analysis.chance.surrogates import is_above_chance

    if score["above_chance"]:
        return "yes"
    return "no, alarms rise anyway" if is_above_chance(score["p_value"], score["p_value"]) else "no"


def score_table(runs: Iterable[Run]) -> str:
    rows = [
        [
            "Run",
            "Patient",
            "Model",
            "SOP",
            "Predicted",
            "False alarms",
            "FPR/h",
            "In warning",
            "p",
            "Above chance",
        ]
    ]
    for run in runs:
        score = run.score
        rows.append(
            [
                *(str(run.pk), run.patient.title, run.model, f"{score['sop_minutes']:g} min"),
                *(f"{score['predicted']} of {score['test_seizures']}", str(score["false_alarms"])),
                *(
                    number(score["fpr_per_hour"]),
                    percent(score["time_in_warning"]),
                    p_value(score["p_value"]),
                ),
                verdict(score),
            ]
        )
    return as_table(rows)


def cohort_sentences(cohort: dict[str, Any]) -> str:
    def spread(name: str) -> str:
        mean, sd = cohort[f"{name}_mean"], cohort[f"{name}_sd"]
        return UNDEFINED if mean is None else f"{mean:.3f} ± {sd:.3f}"

    return (
        f"{cohort['predicted']} of {cohort['test_seizures']} seizures predicted, where chance alone gives "
        f"{cohort['expected_by_chance']:.1f} (p: {p_value(cohort['p_value'])}). "
        f"False alarms: {cohort['false_alarms']}.\n"
        f"Sensitivity {spread('sensitivity')} and FPR/h {spread('fpr_per_hour')} (mean ± SD over patients).\n"
        f"Patients above chance: {cohort['patients_above_chance']} of {cohort['patients']}, and "
        f"{cohort['patients_above_chance_holm']} after Holm's adjustment."
    )
