"""The run of a classifier of labelled segments."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, NoReturn

from analysis.conjectures import TESTS, ConjectureTest, Plan, check_for_segments
from analysis.documents import Block, Table
from analysis.segment_score import SegmentScore
from explanations.kinds import KINDS, Explanation, Kind, Trait, traits_of_segments
from explanations.methods import segment_cases
from pipeline.errors import InputError
from pipeline.progress import Progress
from pipeline.segments.data import Segments
from pipeline.segments.run import SegmentRun
from pipeline.segments.settings import CLASSIFIERS
from pipeline.storage import checksum
from studyapp.core.models import Study
from studyapp.runs import formatting
from studyapp.runs.classifying import add_run
from studyapp.runs.kinds.interface import RunKind
from studyapp.runs.kinds.values import Evaluation, Introduction, OfferedPlace, Scene, TestedRun
from studyapp.runs.models import SEALED, Run, SegmentSet

_INTRODUCTION = (
    "A model learns to tell short, labelled segments of EEG apart, such as those of a seizure from the rest.\n\n"
    "Every call that you will see is of a segment that the model was not trained on."
)
_SCENES_OF_A_SEGMENT = ("segment_trace", "segment_lime", "segment_waterfall")
_LEAKS_IN_WORDS = {True: "yes", False: "no", None: "unknown"}


@lru_cache(maxsize=8)
def _open_run(folder: Path, segments: Segments) -> SegmentRun:
    return SegmentRun.open(folder, segments)


class SegmentClassifier(RunKind):
    """A classifier's run, whose places are the held-out segments that it explained. A seal hides all of it or none."""

    has_model = True
    has_timeline = False
    place_noun = "segment"
    place_page = "run"
    parts_help = "With commas: features, families, bands, or groups such as time or entropy."
    score_headings = ("Run", "Model", "Settings", "Accuracy", "SD over folds", "Macro F1", "AUC", "Leaks")
    page_template = "runs/classifier.html"
    retrains_template = "runs/classifier_retrains.html"

    @property
    def segments(self) -> SegmentSet:
        assert self.run.segments, "The table's constraint gives a classifier's run its segments."
        return self.run.segments

    def open(self) -> SegmentRun:
        return _open_run(self.run.folder, self.segments.open())

    def with_timeline(self) -> NoReturn:
        raise InputError("This run classifies segments, so it has no patient and no timeline.")

    @property
    def score(self) -> SegmentScore | None:
        return None if self.segments.sealed_after else SegmentScore.from_json(self.run.whole_score)

    @property
    def model_title(self) -> str:
        return CLASSIFIERS[self.run.model].title

    def identity(self) -> dict[str, Any]:
        return {
            "run": self.run.pk,
            "dataset": self.segments.name,
            "simulated": self.segments.simulated,
            "model": self.run.model,
            "variant": self.run.variant,
        }

    def page_context(self, at: str) -> dict[str, Any]:
        offered = self.places()
        place = self.place(at) if offered else ""
        return {"score": self.score, "result": self.open(), "offered": offered, "at": place}

    @property
    def traits(self) -> set[Trait]:
        return traits_of_segments(self.open())

    def places(self) -> dict[str, OfferedPlace]:
        result = self.open()
        return {
            number: OfferedPlace(f"{case['label']}: {segment_cases.in_words(result, case)}")
            for number, case in segment_cases.cases(result).items()
        }

    def place(self, text: str) -> str:
        case = segment_cases.case_at(self.open(), text)
        return str(case["row"] + 1)  # Users count segments from 1.

    def explanations(self) -> list[Kind]:
        return [kind for kind in KINDS.values() if kind.of_segments]

    def explain(self, kind: Kind, at: str = "") -> Explanation:
        return kind.explain_segments(self.open(), at)

    def tests(self) -> list[ConjectureTest]:
        return [test for test in TESTS.values() if test.segments_module]

    def rule(self, test: ConjectureTest, margin: str) -> str:
        return test.rule_for_segments(margin)

    def check_plan(self, plan: Plan) -> None:
        check_for_segments(plan, self.open().settings)
        self.refuse_retraining_a_retrain(plan)

    def test(
        self, plan: Plan, *, cohort: Study | None, seen: Mapping[str, str] | None, progress: Progress
    ) -> Evaluation:
        """Retrain as the plan says. Every segment has been scored already, so the result is always exploratory."""
        run = self.run
        finding, results = plan.entry.load_for_segments().test(self.open(), plan, progress)
        retrains = [add_run(self.segments, result, parent=run).pk for result in results]
        tested = TestedRun(
            run.pk, patient=None, name=self.segments.title, after=None, until=None, finding=finding, retrains=retrains
        )
        return Evaluation(
            [tested],
            confirmatory=False,
            family=f"{plan.test} segments {self.segments.pk}",
            fingerprint=checksum(asdict(plan), run.fingerprint),
        )

    def is_sealed_since(self, tested: Sequence[TestedRun]) -> bool:
        return self.segments.sealed_after is not None

    def introduction(self) -> Introduction:
        return Introduction("Classifying segments", _INTRODUCTION)

    def scenes(self) -> Iterator[Scene]:
        yield Scene(self.run, KINDS["segment_confusion"])
        cases = self.open().explained
        if cases:
            yield Scene(self.run, KINDS["segment_shap"])
        # Going backwards leaves the first segment of each label.
        first_of_label = {case["label"]: str(case["row"] + 1) for case in reversed(cases) if case["label"]}
        for number in reversed(first_of_label.values()):
            for key in _SCENES_OF_A_SEGMENT:
                title = KINDS[key].title.replace("one segment", f"segment {number}")
                yield Scene(self.run, KINDS[key], title, number)

    def follow_up(self, tested: TestedRun) -> Scene:
        return Scene(Run.objects.get(pk=max(tested.retrains)), KINDS["segment_confusion"])

    def method(self) -> str:
        score = self.score
        return score.split_note if score else SEALED

    def score_row(self) -> list[str] | None:
        score = self.score
        if score is None:
            return None
        figures = (score.accuracy, score.accuracy_sd, score.macro_f1, score.auc)
        return [
            str(self.run.pk),
            self.run.model,
            self.run.variant or "default",
            *(formatting.number(figure, 4) for figure in figures),
            _LEAKS_IN_WORDS[score.leaks],
        ]

    def comparison(self, tested: TestedRun) -> Block:
        retrains = Run.objects.filter(pk__in=tested.retrains).order_by("pk")
        return Table(formatting.score_rows([self.run, *retrains]))
