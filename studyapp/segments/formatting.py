"""A classifier's scores in words, for the terminal and the report."""

from collections.abc import Iterable
from typing import Any

from studyapp.core.command import as_table
from studyapp.runs.formatting import number
from studyapp.runs.models import Run


def run_rows(runs: Iterable[Run]) -> list[list[str]]:
    rows = [["Run", "Model", "Settings", "Accuracy", "SD over folds", "Macro F1", "AUC", "Leaks"]]
    for run in (run for run in runs if run.score):
        figures = (number(run.score[name], 4) for name in ("accuracy", "accuracy_sd", "macro_f1", "auc"))
        leaks = {True: "yes", False: "no", None: "unknown"}[run.score["leaks"]]
        rows.append([str(run.pk), run.model, run.variant or "default", *figures, leaks])
    return rows


def in_detail(score: dict[str, Any]) -> str:
    rows = [["Class", "Precision", "Recall", "F1", "AUC", *(f"Called {n + 1}" for n in range(len(score["classes"])))]]
    for count, (own, called) in enumerate(zip(score["classes"], score["confusion"], strict=True), 1):
        rows.append(
            [
                f"{count} {own['name']}",
                *(number(own[name]) for name in ("precision", "recall", "f1", "auc")),
                *map(str, called),
            ]
        )
    noise = [f"Accuracy under noise at {own['snr']:g} dB: {number(own['accuracy'], 4)}" for own in score["noise"]]
    return "\n".join([as_table(rows), *noise])
