"""This module has the kind of step that shows an uploaded picture."""

from django.http import Http404, HttpResponse
from django.urls import reverse

from studyapp.core.access import Request
from studyapp.interviews.steps.display import Display, Link


class PictureDisplay(Display):
    """The display of a step's uploaded picture."""

    stage_template = "interviews/steps/picture.html"
    preview_template = "interviews/steps/picture_preview.html"

    @property
    def title(self) -> str:
        return "Picture"

    @property
    def link(self) -> Link:
        return Link("a picture", self.image_url)

    @property
    def image_url(self) -> str:
        return reverse("picture", args=[self.step.study_id, self.step.picture_id])

    def respond(self, request: Request, part: str, opened: str | None) -> HttpResponse:
        if part != "picture":
            raise Http404
        return HttpResponse(self.png(), "image/png")

    def png(self) -> bytes:
        assert self.step.picture, "A step is of this kind because it has a picture."
        return bytes(self.step.picture.content)
