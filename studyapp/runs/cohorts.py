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
        """The runs that are worth showing in an interview, each with the corner of the plot that it stands for."""
        runs = {run.subject.name: run for run in self.scores}
        return [(corner, runs[name]) for corner, name in self.corners.proposed.items()]

    @property
    def title(self) -> str:
        return f"{self.model}, simulated patients" if self.simulated else self.model

    def runs_as_json(self) -> list[dict[str, Any]]:
        """Return each run's score as commands print it, with its adjusted p-value."""
        return [run.as_json() | {"p_value_holm": adjusted} for run, adjusted in self.rows]

    def summary_as_json(self) -> dict[str, Any]:
        """Return the pooled score as commands print it."""
        return {"model": self.model, "simulated": self.simulated} | asdict(self.summary)


def latest_runs(patients: QuerySet[Patient]) -> QuerySet[Run]:
    """Return these patients' latest run of each model. Wholly sealed runs and runs on replaced data are left out."""
    current_checksum = Dataset.objects.filter(patient=OuterRef("patient")).order_by("-pk").values("checksum")[:1]
    latest_ids = (
        Run.objects.filter(parent=None, patient__in=patients)
        .filter(Q(dataset=None) | Q(dataset__checksum=Subquery(current_checksum)))
        .values("patient", "model")
        .annotate(latest=Max("pk"))
        .values("latest")
    )
    runs = Run.objects.filter(pk__in=latest_ids).select_related("patient").prefetch_related("patient__seals")
    wholly_sealed = [run.pk for run in runs.filter(patient__seals__isnull=False) if not run.score]
    return runs.exclude(pk__in=wholly_sealed)


def trainable(among: QuerySet[Patient]) -> list[Patient]:
    """Return the patients who have EEG or features that are not wholly sealed, in the order of their names."""
    with_data = among.filter(datasets__isnull=False).distinct().prefetch_related("seals")
    patients = [patient for patient in with_data if patient.sealed_after != Seal.EVERYTHING]
    return sorted(patients, key=lambda patient: natural_order(patient.name))


def in_order(runs: QuerySet[Run]) -> list[Run]:
    """Sort runs by their subjects' names, with predictors before classifiers."""
    return sorted(runs, key=lambda run: (not run.kind.has_timeline, natural_order(run.subject.name), run.pk))


def groups(patients: QuerySet[Patient]) -> list[Group]:
    """Return the latest runs by model, with real patients before simulated ones and larger groups first."""
    scores_by_group: dict[tuple[str, bool], dict[Run, Score]] = defaultdict(dict)
    for run in in_order(latest_runs(patients)):
        score = run.kind.with_timeline().score
        if score:
            scores_by_group[run.model, run.subject.simulated][run] = score
    pooled = [_pool(model, simulated, scores) for (model, simulated), scores in scores_by_group.items()]
    return sorted(pooled, key=lambda group: (group.simulated, -len(group.rows), group.model))


def _pool(model: str, simulated: bool, scores: dict[Run, "Score"]) -> Group:
    """Summarise one model's scores, and adjust their p-values for each other."""
    # These load SciPy, and commands import this module when they start.
    from analysis.chance.cohort import summarise
    from analysis.corners import find_corners
    from analysis.inference import holm

    adjusted = holm([score.p_value for score in scores.values()])
    return Group(
        model,
        simulated,
        rows=list(zip(scores, adjusted, strict=True)),
        scores=scores,
        summary=summarise(list(scores.values())),
        corners=find_corners({run.subject.name: score for run, score in scores.items()}),
    )
