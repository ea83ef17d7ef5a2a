"""The cohort table: each patient's latest run of each model."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any

from django.db.models import Max, QuerySet

from studyapp.core.names import natural_order
from studyapp.runs.models import Run


@dataclass(frozen=True)
class Group:
    """Runs that may be pooled: one model, one run a patient, and simulated patients apart."""

    model: str
    simulated: bool
    rows: list[tuple[Run, float | None]]
    """Each run with its Holm-adjusted p-value."""
    summary: dict[str, Any]

    @property
    def title(self) -> str:
        return f"{self.model}, simulated patients" if self.simulated else self.model


def latest_runs() -> QuerySet[Run]:
    latest = Run.objects.filter(parent=None).values("patient", "model").annotate(latest=Max("pk")).values("latest")
    return Run.objects.filter(pk__in=latest).select_related("patient")


def in_order(runs: QuerySet[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (natural_order(run.patient.name), run.pk))


def groups() -> list[Group]:
    """Real patients before simulated ones, and larger groups first."""
    from analysis.chance.cohort import holm, summarise
    from analysis.score import Score

    grouped = defaultdict(list)
    for run in in_order(latest_runs()):
        grouped[run.model, run.patient.simulated].append(run)
    found = []
    for (model, simulated), runs in grouped.items():
        scores = [Score(**run.score) for run in runs]
        rows = list(zip(runs, holm([score.p_value for score in scores]), strict=True))
        summary = {"model": model, "simulated": simulated} | asdict(summarise(scores))
        found.append(Group(model, simulated, rows, summary))
    return sorted(found, key=lambda group: (group.simulated, -len(group.rows), group.model))
