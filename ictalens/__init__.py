"""Ictalens for notebooks and scripts: read EEG, train a model, score it, explain it and test a conjecture.

    import ictalens

    patient = ictalens.read_patient("P07")
    run = ictalens.train(patient)
    ictalens.score(run)
    ictalens.explain(run, "shap")
    ictalens.test(run, "muscle")

Every result shows its figure in Jupyter, and has `to_frame()` and `save_figure(path)`. Bad input raises `InputError`.
Nothing here needs Django or a database. The code is in `analysis.notebook`, and is imported on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.notebook.cohort import Cohort
    from analysis.notebook.data import Patient, Segments
    from analysis.notebook.findings import Explanation, Verdict
    from analysis.notebook.reading import (
        cut_phases,
        open_patient,
        open_run,
        read_cohort,
        read_output,
        read_patient,
        read_raw,
        read_segments,
        simulate,
    )
    from analysis.notebook.runs import ClassifierRun, PredictorRun
    from analysis.notebook.scores import ClassifierScore, CohortScore, PredictorScore
    from analysis.notebook.steps import explain, score, test, train
    from pipeline.errors import InputError

_NAMES_BY_MODULE = {
    "analysis.notebook.cohort": ("Cohort",),
    "analysis.notebook.data": ("Patient", "Segments"),
    "analysis.notebook.findings": ("Explanation", "Verdict"),
    "analysis.notebook.reading": (
        "cut_phases",
        "open_patient",
        "open_run",
        "read_cohort",
        "read_output",
        "read_patient",
        "read_raw",
        "read_segments",
        "simulate",
    ),
    "analysis.notebook.runs": ("ClassifierRun", "PredictorRun"),
    "analysis.notebook.scores": ("ClassifierScore", "CohortScore", "PredictorScore"),
    "analysis.notebook.steps": ("explain", "score", "test", "train"),
    "pipeline.errors": ("InputError",),
}

__all__ = [
    "ClassifierRun",
    "ClassifierScore",
    "Cohort",
    "CohortScore",
    "Explanation",
    "InputError",
    "Patient",
    "PredictorRun",
    "PredictorScore",
    "Segments",
    "Verdict",
    "cut_phases",
    "explain",
    "open_patient",
    "open_run",
    "read_cohort",
    "read_output",
    "read_patient",
    "read_raw",
    "read_segments",
    "score",
    "simulate",
    "test",
    "train",
]


def __dir__() -> list[str]:
    return list(__all__)


# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Import an exported name on first use, since its module loads NumPy, pandas and matplotlib."""
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(module), name)
        raise AttributeError(f"module 'ictalens' has no attribute {name!r}. Choose from: {', '.join(__all__)}.")
