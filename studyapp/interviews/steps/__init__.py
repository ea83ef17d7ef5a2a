"""This package has the kinds of step in a guide. Each is a subclass of `Display`, which `Step.display` returns."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from pipeline.registry import Entry, Registry

if TYPE_CHECKING:
    from studyapp.interviews.models import Step
    from studyapp.interviews.steps.display import Display


@dataclass(frozen=True, kw_only=True)
class StepKind(Entry):
    """A kind of step, which decides what is shown between the step's text and its questions."""

    class_name: str
    """The subclass of `Display` in its module."""
    implied_by: str = ""
    """The field of a step that makes it this kind once it is filled. Without one, the editor offers it by name."""

    def wrap(self, step: "Step") -> "Display":
        """Return the display of a step of this kind, loading the kind's module on first use."""
        display_class = getattr(self.load(), self.class_name)
        return display_class(step)


TEXT = StepKind("text", "Text", "studyapp.interviews.steps.display", class_name="Display")
REMOVED = StepKind(
    "removed", "Removed run", "studyapp.interviews.steps.removed", class_name="RemovedDisplay", implied_by="kind"
)
STEP_KINDS = Registry(
    "kind of step",
    TEXT,
    StepKind(
        "explanation",
        "Explanation",
        "studyapp.interviews.steps.explanation",
        class_name="ExplanationDisplay",
        implied_by="run",
    ),
    StepKind(
        "picture", "Picture", "studyapp.interviews.steps.picture", class_name="PictureDisplay", implied_by="picture_id"
    ),
    REMOVED,
)


def offered_by_name() -> list[StepKind]:
    """Return the kinds that a user has to choose, since none of a step's fields implies them."""
    return [kind for kind in STEP_KINDS.values() if not kind.implied_by]


def kind_for(step: "Step", chosen: str) -> StepKind:
    """Return the kind that the step's fields imply, or else the one with the key `chosen`, or else text."""
    for kind in STEP_KINDS.values():
        if kind.implied_by and getattr(step, kind.implied_by):
            return kind
    return next((kind for kind in offered_by_name() if kind.key == chosen), TEXT)
