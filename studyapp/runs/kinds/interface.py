"""What the web app and the commands may ask of any run."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from analysis.conjectures import ConjectureTest, Plan
from analysis.documents import Block
from explanations.kinds import Explanation, Kind, Trait
from pipeline.errors import InputError
from pipeline.progress import Progress
from studyapp.core.models import Study
from studyapp.runs.kinds.values import Evaluation, Introduction, OfferedPlace, Scene, TestedRun
from studyapp.runs.models import Run

if TYPE_CHECKING:
    import pipeline.run
    from analysis.score import Score
    from analysis.segment_score import SegmentScore
    from pipeline.segments.run import SegmentRun
    from studyapp.runs.kinds.predictor import PredictorRun


class RunKind(ABC):
    """A run, with the behaviour of its kind. Nothing that it returns includes sealed data."""

    has_model: bool
    """Whether the model was trained here, so that it can be trained again."""
    has_timeline: bool
    """Whether it is one patient's Firing Power over time. Only such runs have moments and form cohorts."""
    place_noun: str
    place_page: str
    """What one of its places is called, and the name of the URL that shows one."""
    parts_help: str
    """How a user names the parts that a retrain keeps or leaves out."""
    score_headings: tuple[str, ...]
    page_template: str
    retrains_template: str
    """The part of a conjecture's page that sets a run beside its retrains, given all as `compared`."""

    def __init__(self, run: Run) -> None:
        self.run = run

    # Opening and scoring

    @abstractmethod
    def open(self) -> "pipeline.run.Run | SegmentRun":
        """Read the result from the run's folder, or raise an `InputError` if all of it is sealed."""

    @abstractmethod
    def with_timeline(self) -> "PredictorRun":
        """Return the run for a page of moments or of EEG, or raise an `InputError` if it has no timeline."""

    @property
    @abstractmethod
    def score(self) -> "Score | SegmentScore | None":
        """The run's score, or None if all of it is sealed."""

    @property
    @abstractmethod
    def model_title(self) -> str:
        """The model's name as a reader should see it."""

    @abstractmethod
    def identity(self) -> dict[str, Any]:
        """Return the keys that name the run in a command's JSON."""

    @abstractmethod
    def page_context(self, at: str) -> dict[str, Any]:
        """Return what `page_template` needs. `at` is the place that the address names, if it names one."""

    # Places and explanations

    @property
    @abstractmethod
    def traits(self) -> set[Trait]:
        """What the run offers to explanations."""

    @abstractmethod
    def places(self) -> dict[str, OfferedPlace]:
        """Return the moments or the segments that are worth explaining, by key."""

    @abstractmethod
    def place(self, text: str) -> str:
        """Return the key of the place that `text` names, or of the first proposed one if it is empty."""

    @abstractmethod
    def explanations(self) -> list[Kind]:
        """Return the kinds of explanation that are meant for such runs. This one may lack what some of them need."""

    @abstractmethod
    def explain(self, kind: Kind, at: str = "") -> Explanation:
        """Explain the run, at the place with the key `at` if the kind takes one."""

    # Testing conjectures

    @abstractmethod
    def tests(self) -> list[ConjectureTest]:
        """Return the tests that a user may choose for such runs."""

    @abstractmethod
    def rule(self, test: ConjectureTest, margin: str) -> str:
        """Return how the test reaches its verdict on such runs, with these words for the margin."""

    @abstractmethod
    def check_plan(self, plan: Plan) -> None:
        """Raise an `InputError` if the plan cannot be applied to this run."""

    def refuse_retraining_a_retrain(self, plan: Plan) -> None:
        """Raise an `InputError` if the plan would retrain a run that is a retrain itself."""
        if plan.entry.retrains and self.run.parent_id:
            raise InputError(f"This run is a retrain itself. Test its parent, run {self.run.parent_id}.")

    @property
    def retrains_quickly(self) -> bool:
        """Whether its model trains again within seconds."""
        return False

    @abstractmethod
    def test(
        self, plan: Plan, *, cohort: Study | None, seen: Mapping[str, str] | None, progress: Progress
    ) -> Evaluation:
        """Apply the plan, and store any retrains.

        Given a study as `cohort`, each of its patients who has a run of this model is tested. `seen` is None unless
        the conjecture is registered. It gives, by patient's ID, the time up to which data could have been
        looked at by then.
        """

    @abstractmethod
    def is_sealed_since(self, tested: Sequence[TestedRun]) -> bool:
        """Return whether any of the data behind these findings is sealed now."""

    # Drafting steps

    @abstractmethod
    def introduction(self) -> Introduction:
        """Return the words that come before such runs in a drafted guide."""

    @abstractmethod
    def scenes(self) -> Iterator[Scene]:
        """Yield what a drafted guide would show, in order. The guide leaves out those that do not apply."""

    @abstractmethod
    def follow_up(self, tested: TestedRun) -> Scene:
        """Return the scene that shows a participant what a test found."""

    # Reporting

    @abstractmethod
    def method(self) -> str:
        """Return how the run was made, for the methods of a report."""

    @abstractmethod
    def score_row(self) -> list[str] | None:
        """Return the run's cells under `score_headings`, or None to leave it out of the table."""

    @abstractmethod
    def comparison(self, tested: TestedRun) -> Block:
        """Return the figure or table that sets a tested run beside its retrains in a report."""
