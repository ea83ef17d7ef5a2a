"""The run of a predictor and the run of a classifier, as results that can be scored, explained and tested."""

from abc import abstractmethod
from datetime import datetime

import numpy as np
import pandas as pd

import pipeline.run
from analysis.classification import score_segments
from analysis.conjectures import Plan
from analysis.conjectures.material import Material
from analysis.notebook.arguments import PathLike, to_path
from analysis.notebook.data import Patient
from analysis.notebook.findings import Explanation, Verdict
from analysis.notebook.result import Result
from analysis.notebook.scores import ClassifierScore, PredictorScore
from analysis.score import score_run
from explanations import kinds
from explanations.methods import moments, segment_cases
from explanations.overview import time_plot
from explanations.segments import confusion
from pipeline.errors import InputError
from pipeline.periods import Phase
from pipeline.predictors import model_title
from pipeline.recordings.outputs import write_output
from pipeline.segments.run import SegmentRun
from pipeline.summaries import counted

Place = str | int | datetime | np.datetime64
"""A moment of a predictor's run, or the number of a segment."""


class Run(Result):
    """What the runs of predictors and of classifiers both offer. `ictalens.explain` and `ictalens.test` call these."""

    def explanations(self) -> pd.DataFrame:
        """Return the kinds of explanation that apply to this run, indexed by the names that `explain` takes."""
        traits = self._traits()
        rows = [
            (kind.key, kind.title, kind.takes_place, kind.reading)
            for kind in kinds.KINDS.values()
            if not kind.why_not(traits)
        ]
        return pd.DataFrame(rows, columns=["kind", "title", "takes_at", "reading"]).set_index("kind")

    @abstractmethod
    def places(self) -> pd.DataFrame:
        """Return the moments or segments that are worth explaining. Its column `at` is what `explain` takes."""

    @abstractmethod
    def _score(self) -> PredictorScore | ClassifierScore:
        """Score the run on the data that its model was not trained on."""

    @abstractmethod
    def _traits(self) -> set[kinds.Trait]:
        """Return what the run offers to explanations."""

    @abstractmethod
    def _explain(self, kind: kinds.Kind, at: Place | None) -> Explanation:
        """Make an explanation that applies to this run, of the place `at` or else of the kind's default place."""

    @abstractmethod
    def _test(self, plan: Plan, attempts: int) -> Verdict:
        """Apply a test, and judge it as one of so many attempts."""


class PredictorRun(Run):
    """One model's Firing Power and alarms over a patient's test period, whether it was trained here or imported.

    `data` is the `pipeline.run.Run`. `patient` is None for imported output.
    """

    def __init__(self, name: str, data: pipeline.run.Run, patient: Patient | None = None) -> None:
        self.name = name
        self.data = data
        self.patient = patient
        self.simulated = patient is not None and patient.simulated
        self._features = patient.data if patient else None

    @property
    def headline(self) -> str:
        alarms = counted(len(self.data.outcomes.alarms), "alarm")
        seizures = counted(len(self.data.periods.targets), "seizure")
        return f"{self._model_title()} for {self.name}, {alarms} and {seizures} in {self.data.timeline.hours:.0f} h"

    def _model_title(self) -> str:
        if self.data.model is None:
            return "Imported output"
        if isinstance(self.data.predictor, str):
            return model_title(self.data.predictor)
        return "Your own model"

    def to_frame(self) -> pd.DataFrame:
        """Return each test window's Firing Power, alarm and phase, indexed by the time at which it ends."""
        run = self.data
        phase_names = {phase.value: phase.name.lower() for phase in Phase}
        table = pd.DataFrame({"firing_power": run.firing_power, "alarm": run.alarm, "phase": run.periods.phase})
        table["phase"] = table["phase"].map(phase_names).astype("category")
        return table.set_index(pd.Index(run.timeline.times, name="time"))

    def places(self) -> pd.DataFrame:
        rows = [(moment.label, moment.start, moment.end, moment.key) for moment in moments.propose(self.data)]
        return pd.DataFrame(rows, columns=["label", "start", "end", "at"])

    def save(self, folder: PathLike) -> None:
        """Write the run and its model to a new folder, which `ictalens.open_run` reads."""
        self.data.save(to_path(folder))

    def export_output(self, folder: PathLike) -> None:
        """Write the Firing Power and alarms to a new folder, for `read_output` or the command `import_output`."""
        write_output(self.data, to_path(folder))

    def _score(self) -> PredictorScore:
        return PredictorScore(score_run(self.data), self.simulated)

    def _traits(self) -> set[kinds.Trait]:
        return kinds.traits_of(self.data, self._features)

    def _explain(self, kind: kinds.Kind, at: Place | None) -> Explanation:
        moment = None if at is None else self._moment(str(at))
        return Explanation(kind, kind.explain(self.data, moment, self._features), self.simulated)

    def _moment(self, text: str) -> moments.Moment:
        """Return the moment at a time, or the first proposed moment with a label such as “false alarm”."""
        if text[:1].isdigit():
            return moments.parse(self.data, text)
        proposed = moments.propose(self.data)
        for moment in proposed:
            if moment.label.casefold() == text.casefold():
                return moment
        labels = ", ".join(dict.fromkeys(moment.label.lower() for moment in proposed))
        raise InputError(f"This run has no moment called “{text}”. Give a date and time, or choose from: {labels}.")

    def _test(self, plan: Plan, attempts: int) -> Verdict:
        material = Material(self.data, self._features)
        finding = plan.apply(material)
        retrains = {
            label: PredictorRun(f"{self.name} ({label})", retrain, self.patient)
            for label, retrain in material.retrains.items()
        }
        return Verdict(plan, plan.rule, finding, attempts, simulated=self.simulated, retrains=retrains)

    def _drawing(self) -> kinds.Explanation:
        return time_plot.explain(self.data, patient=self._features)


class ClassifierRun(Run):
    """A classifier's calls on the segments that it had not seen. `data` is the `pipeline.segments.run.SegmentRun`."""

    def __init__(self, name: str, data: SegmentRun) -> None:
        self.name = name
        self.data = data
        self.simulated = data.segments.simulated

    @property
    def headline(self) -> str:
        settings = self.data.settings
        segments = counted(len(self.data.rows), "held-out segment")
        return ", ".join(filter(None, (f"{settings.classifier.title} for {self.name}", settings.variant, segments)))

    def to_frame(self) -> pd.DataFrame:
        """Return each held-out segment's fold, label and call, and the probability of each class."""
        run = self.data
        classes = np.array(run.classes)
        columns = {"fold": run.fold + 1, "label": classes[run.labels], "called": classes[run.probabilities.argmax(1)]}
        for name, probabilities in zip(run.classes, run.probabilities.T, strict=True):
            columns[f"probability of {name}"] = probabilities
        return pd.DataFrame(columns, index=pd.Index(run.rows + 1, name="segment"))

    def places(self) -> pd.DataFrame:
        rows = [
            (case["label"], segment_cases.in_words(self.data, case), int(number))
            for number, case in segment_cases.cases(self.data).items()
        ]
        return pd.DataFrame(rows, columns=["label", "description", "at"])

    def _score(self) -> ClassifierScore:
        return ClassifierScore(score_segments(self.data), self.simulated)

    def _traits(self) -> set[kinds.Trait]:
        return kinds.traits_of_segments(self.data)

    def _explain(self, kind: kinds.Kind, at: Place | None) -> Explanation:
        number = "" if at is None else str(at)
        return Explanation(kind, kind.explain_segments(self.data, number), self.simulated)

    def _test(self, plan: Plan, attempts: int) -> Verdict:
        finding, results = plan.entry.load_for_segments().test(self.data, plan)
        retrains = {result.settings.variant or "all features": ClassifierRun(self.name, result) for result in results}
        rule = plan.entry.rule_for_segments(f"{plan.margin:g}")
        return Verdict(plan, rule, finding, attempts, simulated=self.simulated, retrains=retrains)

    def _drawing(self) -> kinds.Explanation:
        return confusion.explain(self.data)
