"""This module defines what every kind of step can be asked, with the answers of a step that has only text."""

from dataclasses import dataclass
from typing import Any

from django.http import Http404, HttpResponse

from pipeline.errors import InputError
from studyapp.core.access import Request
from studyapp.interviews.models import Step


@dataclass(frozen=True)
class Link:
    """An address, and the words that a page links to it."""

    label: str
    url: str


class Display:
    """What a step shows besides its text and its questions. A kind of step overrides what it needs."""

    stage_template = ""
    """The template that shows it in an interview. It gets the `step`, the `seat` and `stage_context`."""
    preview_template = ""
    """The template that shows it in the editor, where the unsaved step is `shown`."""

    def __init__(self, step: Step) -> None:
        self.step = step

    @property
    def title(self) -> str:
        """The name under which its ratings and quotations are counted."""
        return "No explanation"

    @property
    def caption(self) -> str:
        """What was on screen, to be given beside a quotation. It is empty if there is nothing to name."""
        return ""

    @property
    def reading(self) -> str:
        """The sentences under it, on how to read it."""
        return ""

    @property
    def link(self) -> Link | None:
        """Where a member of the study can see it in full."""
        return None

    @property
    def image_url(self) -> str:
        """The address of its image for members of the study, if it has one."""
        return ""

    @property
    def is_chart(self) -> bool:
        """Whether it is an interactive plot over time, on which moments can be opened."""
        return False

    def check(self) -> None:
        """Raise an `InputError` if the unsaved step cannot be shown, and put its fields in their stored form."""
        self.step.moment = ""

    def prepare(self) -> None:
        """Start any job that must end before the step can be shown."""

    def stage_context(self, leads: bool, opened: str | None) -> dict[str, Any]:
        """Return what `stage_template` needs, given whether this screen `leads` and the moment that is `opened`."""
        return {}

    def respond(self, request: Request, part: str, opened: str | None) -> HttpResponse:
        """Return the image or the data that `stage_template` fetches under the name `part`."""
        raise Http404

    def png(self) -> bytes | None:
        """Return its image for slides and reports, or None if it has none.

        Raises `StillBeingMade` while a job is making it, and another `InputError` if it cannot be shown.
        """
        return None


class StillBeingMade(InputError):
    """A step's figure is slow to make, and its job has not ended."""
