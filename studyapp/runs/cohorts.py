"""The cohort table: each patient's latest run of each model."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import Max, QuerySet

from studyapp.core.names import natural_order
from studyapp.runs.models import Patient, Run, Seal

if TYPE_CHECKING:
    from analysis.corners import Corners


@dataclass(frozen=True)
class Group:
    """Runs that may be pooled: one model, one run a patient, and simulated patients apart."""

    model: str
    simulated: bool
    rows: list[tuple[Run, float | None]]
    """Each run with its Holm-adjusted p-value."""
    summary: dict[str, Any]
    corners: "Corners"

    @property
    def proposed(self) -> list[tuple[str, Run]]:
        runs = {run.whose.name: run for run, _ in self.rows}
        return [(corner, runs[name]) for corner, name in self.corners.proposed.items()]

    @property
    def title(self) -> str:
        return f"{self.model}, simulated patients" if self.simulated else self.model


def latest_runs() -> QuerySet[Run]:
    latest = (
        Run.objects.filter(parent=None, segments=None)
        .values("patient", "model")
        .annotate(latest=Max("pk"))
        .values("latest")
    )
    runs = Run.objects.filter(pk__in=latest).select_related("patient").prefetch_related("patient__seals")
    return runs.exclude(pk__in=[run.pk for run in runs.filter(patient__seals__isnull=False) if not run.score])


def trainable() -> list[Patient]:
    patients = Patient.objects.filter(datasets__isnull=False).distinct().prefetch_related("seals")
    return sorted((p for p in patients if p.sealed_after != Seal.EVERYTHING), key=lambda p: natural_order(p.name))


def in_order(runs: QuerySet[Run]) -> list[Run]:
    return sorted(runs, key=lambda run: (bool(run.segments_id), natural_order(run.subject.name), run.pk))


def groups() -> list[Group]:
    """Real patients before simulated ones, and larger groups first."""
    from analysis.chance.cohort import holm, summarise
    from analysis.corners import find_corners
    from analysis.score import Score

    grouped = defaultdict(list)
    for run in in_order(latest_runs()):
        grouped[run.model, run.whose.simulated].append(run)
    found = []
    for (model, simulated), runs in grouped.items():
        scores = [Score.from_json(run.score) for run in runs]
        rows = list(zip(runs, holm([score.p_value for score in scores]), strict=True))
        summary = {"model": model, "simulated": simulated} | asdict(summarise(scores))
        corners = find_corners({run.whose.name: score for run, score in zip(runs, scores, strict=True)})
        found.append(Group(model, simulated, rows, summary, corners))
    return sorted(found, key=lambda group: (group.simulated, -len(group.rows), group.model))
