"""What trained predictors and imported output share: Firing Power over one patient's test period."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import pipeline.patient
import pipeline.run
from analysis.conjectures import TESTS, ConjectureTest, Plan
from analysis.conjectures.finding import Finding
from analysis.conjectures.material import Material
from analysis.documents import Block, Image
from analysis.score import Score, score_run
from explanations.kinds import KINDS, Explanation, Kind, Trait, traits_of
from explanations.methods import moments
from pipeline.clock import iso, to_time
from pipeline.errors import InputError
from pipeline.features.catalogue import Column
from pipeline.predictors import STAND_IN, model_title
from pipeline.progress import Progress, within
from pipeline.storage import checksum
from studyapp.core.models import Study
from studyapp.runs import cohorts, formatting, stored
from studyapp.runs.actions import add_retrain
from studyapp.runs.kinds.interface import RunKind
from studyapp.runs.kinds.values import Evaluation, Introduction, OfferedPlace, Scene, TestedRun
from studyapp.runs.models import SEALED, Patient, Run, Seal
from studyapp.runs.models.patients import unsealed
from studyapp.runs.times import to_the_second

_INTRODUCTION = (
    "Each patient has a model of their own, trained on their first seizures and tested on the later ones.\n\n"
    "Every {window:g} seconds, it says whether the EEG looks like the time before a seizure (preictal) or not "
    "(interictal).\n\nThe share of recent windows that looked preictal is the Firing Power. Above {threshold:g} it "
    "raises an alarm, which is true if a seizure follows soon, but not within {sph:g} minutes."
)
_OPENING_SCENES = ("summary", "coefficients", "time_plot", "shap", "ice")
_MOMENTS_TO_SHOW = ("False alarm", "Missed seizure", "True alarm")
"""A drafted guide shows the first few of these that the run has."""
_MOST_MOMENTS_SHOWN = 2


@lru_cache(maxsize=8)
def _open_run(folder: Path, sealed_after: str | None) -> pipeline.run.Run:
    return unsealed(pipeline.run.Run.open(folder), sealed_after)


@lru_cache(maxsize=4096)
def _score_until(folder: Path, sealed_after: str) -> Score | None:
    """Score the part of a run that comes before a seal, or return None if that leaves nothing to score."""
    try:
        return score_run(_open_run(folder, sealed_after))
    except InputError:
        return None


class PredictorRun(RunKind):
    """A run with a timeline. Its two subclasses differ in whether the model and the patient's data are here."""

    has_timeline = True
    place_noun = "moment"
    place_page = "moment"
    parts_help = "With commas: features, families or bands; or electrodes, a lobe, left, right or focus."
    score_headings = (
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
    )
    page_template = "runs/predictor.html"
    retrains_template = "runs/predictor_retrains.html"

    @abstractmethod
    def patient_data(self, *, sealed_too: bool = False) -> pipeline.patient.Patient | None:
        """Open the features that the model was trained on, if they are here."""

    @abstractmethod
    def on_latest_data(self) -> Run:
        """Return the same model's run on the patient's newest data, to which a registered conjecture goes on."""

    @abstractmethod
    def training_in_words(self) -> str:
        """Return the sentences of a report on where the model came from."""

    @property
    def patient(self) -> Patient:
        assert self.run.patient, "The table's constraint gives a predictor's run its patient."
        return self.run.patient

    def open(self, *, sealed_too: bool = False) -> pipeline.run.Run:
        return _open_run(self.run.folder, None if sealed_too else self.patient.sealed_after)

    def with_timeline(self) -> "PredictorRun":
        return self

    def with_eeg(self) -> pipeline.patient.Patient:
        """Open the patient's data to read EEG from, or raise an `InputError` if the run came without any."""
        data = self.patient_data()
        if data is None:
            raise InputError("This run is imported output, so it has no EEG to page through.")
        return data

    @property
    def score(self) -> Score | None:
        sealed_after = self.patient.sealed_after
        if sealed_after is None:
            return Score.from_json(self.run.whole_score)
        return _score_until(self.run.folder, sealed_after)

    @property
    def model_title(self) -> str:
        return model_title(self.run.model)

    def identity(self) -> dict[str, Any]:
        patient = self.patient
        return {"run": self.run.pk, "patient": patient.name, "simulated": patient.simulated, "model": self.run.model}

    def page_context(self, at: str) -> dict[str, Any]:
        result = self.open()
        data = self.patient_data()
        other_runs = self.patient.runs.exclude(pk=self.run.pk).order_by("pk")
        used_columns = result.model.features if result.model else []
        all_columns = data.columns if data else []
        trials = []
        if result.chosen:
            # The page's table is of the SOP and the number of features, so it shows the chosen C alone.
            trials = [trial for trial in result.search if trial.c == result.chosen.c]
        return {
            "result": result,
            "moments": [(moment, to_the_second(moment.end)) for moment in moments.propose(result)],
            "marked": self.run.visible_moments(),
            "others": [other for other in other_runs if other.score],
            "used": [Column.parse(name) for name in used_columns],
            "columns": [Column.parse(name) for name in all_columns],
            "search": trials,
        }

    @property
    def traits(self) -> set[Trait]:
        return traits_of(self.open(), self.patient_data())

    def places(self) -> dict[str, OfferedPlace]:
        places = {}
        for marked in self.run.visible_moments():
            places[marked.place] = OfferedPlace(marked.label, marked.when)
        for moment in moments.propose(self.open()):
            places[moment.key] = OfferedPlace(moment.label, moment.when)
        return places

    def moment(self, text: str) -> moments.Moment:
        """Return the moment that `text` names, or the first proposed one if it is empty."""
        result = self.open()
        return moments.parse(result, text) if text else moments.propose(result)[0]

    def place(self, text: str) -> str:
        return self.moment(text).key

    def explanations(self) -> list[Kind]:
        return [kind for kind in KINDS.values() if not kind.of_segments]

    def explain(self, kind: Kind, at: str = "") -> Explanation:
        result = self.open()
        moment = self.moment(at) if at and kind.takes_place else None
        data = self.patient_data() if kind.reads_patient else None
        return kind.explain(result, moment, data)

    def tests(self) -> list[ConjectureTest]:
        return list(TESTS.values())

    def rule(self, test: ConjectureTest, margin: str) -> str:
        return test.rule(margin)

    def test(
        self, plan: Plan, *, cohort: Study | None, seen: Mapping[str, str] | None, progress: Progress
    ) -> Evaluation:
        """Apply the plan to each run. If any has data that is new since registering, only new data is judged."""
        predictors = self._runs_to_test(cohort, registered=seen is not None)
        new_after = {} if seen is None else _unseen(predictors, seen)
        confirmatory = bool(new_after)
        if confirmatory:
            predictors = list(new_after)

        tested = []
        judged_data = []
        for number, predictor in enumerate(predictors):
            share_of_progress = within(progress, number, len(predictors))
            outcome = predictor._apply(plan, new_after.get(predictor), cohort is not None, share_of_progress)
            tested.append(outcome)
            judged_data.append((predictor.run.fingerprint, outcome.after, outcome.until))
        scope = "cohort" if cohort else self.patient.pk
        return Evaluation(
            tested,
            confirmatory,
            family=f"{plan.test} {scope} {confirmatory}",
            fingerprint=checksum(asdict(plan), judged_data),
        )

    def _runs_to_test(self, cohort: Study | None, registered: bool) -> list["PredictorRun"]:
        """Return the runs that a conjecture about this one is tested on, without those that are wholly sealed."""
        if cohort:
            alike = cohorts.latest_runs(cohort.patients.filter(simulated=self.patient.simulated))
            runs = cohorts.in_order(alike.filter(model=self.run.model))
        elif registered:
            runs = [self.on_latest_data()]
        else:
            runs = [self.run]
        open_runs = [run.kind.with_timeline() for run in runs if run.score]
        if not runs:
            raise InputError("No patient of this study has a current run of this model. Train them again.")
        if not open_runs:
            raise InputError(SEALED)
        return open_runs

    def _apply(self, plan: Plan, after: str | None, in_cohort: bool, progress: Progress) -> TestedRun:
        """Test this one run on its time after `after`. In a cohort, a test that does not apply is only noted."""
        progress(0)
        sealed_after = self.patient.sealed_after
        # Nothing is fitted on test data, and what the retrains say of sealed data stays as hidden as the parent's.
        material = Material(
            self.open(sealed_too=True),
            self.patient_data(sealed_too=True),
            self.run.model,
            after=to_time(after) if after else None,
            until=to_time(sealed_after) if sealed_after else None,
            progress=progress,
        )
        try:
            finding = plan.apply(material)
        except InputError as error:
            if not in_cohort:
                raise
            finding = Finding("", needs=str(error))
        retrains = self._store_retrains(plan, material)
        until = iso(material.run.timeline.end)
        return TestedRun(self.run.pk, self.patient.pk, self.patient.title, after, until, finding, retrains)

    def _store_retrains(self, plan: Plan, material: Material) -> list[int]:
        """Store the runs that applying the plan has trained, and return their IDs."""
        run_ids = []
        for label, result in material.retrains.items():
            if plan.model:
                model = plan.model
            elif not material.reads_features and result.model and result.model.features:
                model = STAND_IN  # This run's model reads raw EEG, so a model of features stood in for it.
            else:
                model = self.run.model
            run_ids.append(add_retrain(self.run, label, model, result).pk)
        return run_ids

    def is_sealed_since(self, tested: Sequence[TestedRun]) -> bool:
        return Seal.hides([(row.patient, row.until) for row in tested if row.patient and row.until])

    def introduction(self) -> Introduction:
        result = self.open()
        settings = result.settings
        text = _INTRODUCTION.format(
            window=result.timeline.window_seconds, threshold=settings.threshold, sph=settings.sph_minutes
        )
        return Introduction("The method", text)

    def scenes(self) -> Iterator[Scene]:
        run = self.run
        for key in _OPENING_SCENES:
            yield Scene(run, KINDS[key])
        first_of_label: dict[str, str] = {}
        for moment in moments.propose(self.open()):
            first_of_label.setdefault(moment.label, moment.key)
        labels = [label for label in _MOMENTS_TO_SHOW if label in first_of_label]
        overview = KINDS["drivers" if Trait.FEATURES in run.traits else "time_plot"]
        for label in labels[:_MOST_MOMENTS_SHOWN]:
            at = first_of_label[label]
            yield Scene(run, overview, label, at)
            yield Scene(run, KINDS["what_if"], f"{label}, counterfactuals", at)
            yield Scene(run, KINDS["patches"], f"{label}, LIME on the traces", at)
            yield Scene(run, KINDS["eeg"], f"{label}, EEG", at)

    def follow_up(self, tested: TestedRun) -> Scene:
        return Scene(Run.objects.get(pk=tested.run), KINDS["time_plot"], others=tested.retrains)

    def method(self) -> str:
        result = self.open()
        settings = result.settings
        return (
            f"{self.training_in_words()} Windows lasted {result.timeline.window_seconds:g} s. Firing Power above "
            f"{settings.threshold:g} raised an alarm, with a horizon of {settings.sph_minutes:g} min. A lead seizure "
            f"came at least {settings.lead_hours:g} h after the one before, and {settings.postictal_minutes:g} min "
            "after each seizure were excluded. Chance was judged by an exact surrogate test, with and without a "
            "rising alarm rate."
        )

    def score_row(self) -> list[str]:
        names = [str(self.run.pk), self.patient.title, self.run.model]
        score = self.score
        if score is None:
            cells = [*names, "sealed"]
            return cells + [""] * (len(self.score_headings) - len(cells))
        return [
            *names,
            f"{score.sop_minutes:g} min",
            f"{score.predicted} of {score.test_seizures}",
            str(score.false_alarms),
            formatting.number(score.fpr_per_hour),
            formatting.percent(score.time_in_warning),
            formatting.p_value(score.p_value),
            formatting.verdict(score),
        ]

    def comparison(self, tested: TestedRun) -> Block:
        run = Run.objects.get(pk=tested.run)
        return Image(stored.overlaid(run, tested.retrains), f"Firing Power of {run}")


def _unseen(predictors: Sequence[PredictorRun], seen: Mapping[str, str]) -> dict[PredictorRun, str]:
    """Return the runs that go on beyond what could be seen at registration, each with the time where that ended."""
    unseen = {}
    for predictor in predictors:
        seen_until = seen.get(str(predictor.patient.pk), Seal.EVERYTHING)
        if iso(predictor.open().timeline.end) > seen_until:
            unseen[predictor] = seen_until
    return unseen
