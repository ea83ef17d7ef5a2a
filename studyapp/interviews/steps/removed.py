"""A step that showed an explanation of a run which the study no longer has."""

from explanations.kinds import KINDS
from studyapp.interviews.steps.display import Display


class RemovedDisplay(Display):
    """Its ratings and quotations are still counted under the explanation that was on screen."""

    stage_template = preview_template = "interviews/steps/removed.html"

    @property
    def title(self) -> str:
        return KINDS[self.step.kind].title

    @property
    def caption(self) -> str:
        return f"{self.title} of a run that has been removed"
