"""The cohort table: each patient's latest run of each model."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from django.db.models import Max, OuterRef, Q, QuerySet, Subquery

from studyapp.core.names import natural_order
from studyapp.runs.models import Dataset, Patient, Run, Seal

if TYPE_CHECKING:
    from analysis.chance.cohort import Cohort
    from analysis.corners import Corners
    from analysis.score import Score


@dataclass(frozen=True)
class Group:
    """Runs that may be pooled: one model, one run a patient, and simulated patients apart."""

    model: str
    simulated: bool
    rows: list[tuple[Run, float | None]]
    """Each run with its Holm-adjusted p-value."""
    scores: dict[Run, "Score"]
    summary: "Cohort"
    corners: "Corners"

    @property
    def proposed(self) -> list[tuple[str, Run]]:
        runs = {run.subject.name: run for run, _ in self.rows}
        return [(corner, runs[name]) for corner, name in self.corners.proposed.items()]

    @property
    def title(self) -> str:
        return f"{self.model}, simulated patients" if self.simulated else self.model

    def summary_as_json(self) -> dict[str, Any]:
        return {"model": self.model, "simulated": self.simulated} | asdict(self.summary)


def latest_runs(patients: QuerySet[Patient]) -> QuerySet[Run]:
    """Return these patients' latest run of each model. A run on data that has been replaced since is none."""
    current = Dataset.objects.filter(patient=OuterRef("patient")).order_by("-pk").values("checksum")[:1]
    latest = (
        Run.objects.filter(parent=None, patient__in=patients)
        .filter(Q(dataset=None) | Q(dataset__checksum=Subquery(current)))
        .values("patient", "model")
        .annotate(latest=Max("pk"))
        .values("latest")
    )
    runs = Run.objects.filter(pk__in=latest).select_related("patient").prefetch_related("patient__seals")
    return runs.exclude(pk__in=[run.pk for run in runs.filter(patient__seals__isnull=False) if not run.score])


def trainable(among: QuerySet[Patient]) -> list[Patient]:
    patients = among.filter(datasets__isnull=False).distinct().prefetch_related("seals")
    return sorted((p for p in patients if p.sealed_after != Seal.EVERYTHING), key=lambda p: natural_order(p.name))


def in_order(runs: QuerySet[Run]) -> list[Run]:
    """Sort runs by their subjects' names, with predictors before classifiers."""
    return sorted(runs, key=lambda run: (not run.kind.has_timeline, natural_order(run.subject.name), run.pk))


def groups(patients: QuerySet[Patient]) -> list[Group]:
    """Return the latest runs by model, with real patients before simulated ones and larger groups first."""
    from analysis.chance.cohort import summarise
    from analysis.corners import find_corners
    from analysis.inference import holm

    grouped: dict[tuple[str, bool], dict[Run, Score]] = defaultdict(dict)
    for run in in_order(latest_runs(patients)):
        if score := run.kind.with_timeline().score:
            grouped[run.model, run.subject.simulated][run] = score
    found = []
    for (model, simulated), scores in grouped.items():
        adjusted = holm([score.p_value for score in scores.values()])
        rows = list(zip(scores, adjusted, strict=True))
        corners = find_corners({run.subject.name: score for run, score in scores.items()})
        found.append(Group(model, simulated, rows, scores, summarise(list(scores.values())), corners))
    return sorted(found, key=lambda group: (group.simulated, -len(group.rows), group.model))
