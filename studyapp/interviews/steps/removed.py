"""This module has the kind of step that showed an explanation of a run which the study no longer has."""

from explanations.kinds import KINDS
from studyapp.interviews.steps.display import Display


class RemovedDisplay(Display):
    """A notice in place of the figure. Ratings and quotations still count under the explanation that was shown."""

    stage_template = "interviews/steps/removed.html"
    preview_template = stage_template

    @property
    def title(self) -> str:
        return KINDS[self.step.kind].title

    @property
    def caption(self) -> str:
        return f"{self.title} of a run that has been removed"
