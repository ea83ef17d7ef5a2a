"""This module has the kind of step that shows an explanation of a run."""

from typing import Any

from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils.http import urlencode

from explanations.kinds import KINDS, Kind, Place, Trait
from explanations.methods import moments
from pipeline.errors import InputError
from studyapp.core.access import Request
from studyapp.interviews.steps.display import Display, Link, StillBeingMade
from studyapp.runs import stored, tasks
from studyapp.runs.models import SEALED, Run
from studyapp.runs.views.runs import image_of, time_plot_data

_OF_AN_OPENED_MOMENT = KINDS["drivers"]
"""The explanation that appears when a moment of a time plot is opened."""


class ExplanationDisplay(Display):
    """The display of one explanation of a run, as an image or as an interactive time plot."""

    stage_template = "interviews/steps/explanation.html"
    preview_template = "interviews/steps/explanation_preview.html"

    @property
    def run(self) -> Run:
        assert self.step.run, "A step is of this kind because it has a run."
        return self.step.run

    @property
    def explanation(self) -> Kind:
        return KINDS[self.step.kind]

    @property
    def title(self) -> str:
        return self.explanation.title

    @property
    def caption(self) -> str:
        return f"{self.title} of {self.run}"

    @property
    def reading(self) -> str:
        return self.explanation.reading

    @property
    def link(self) -> Link:
        return Link(self.caption, self.run.get_absolute_url())

    @property
    def image_url(self) -> str:
        figure = reverse("figure", args=[self.step.run_id, self.explanation.key, "svg"])
        return f"{figure}?{urlencode({'at': self.step.moment})}"

    @property
    def is_chart(self) -> bool:
        return self.explanation.is_chart

    def check(self) -> None:
        """Refuse an explanation that does not apply to the run, and settle which moment or segment it is of."""
        if not self.run.score:
            return  # A step of a sealed run is copied as it is, and says that it is sealed.
        step = self.step
        kind = self.explanation
        if problem := kind.why_not(self.run.traits):
            raise InputError(problem)
        has_place = kind.place is Place.EXPLAINED or (kind.takes_place and step.moment)
        step.moment = self.run.kind.place(step.moment) if has_place else ""

    def prepare(self) -> None:
        """Start the job of a slow explanation, unless its result is stored."""
        kind = self.explanation
        moment = self.step.moment
        if kind.slow and not stored.read(self.run, kind, moment, stored.SECTIONS):
            tasks.explanation_job(self.run, kind, moment, start=True)

    def stage_context(self, leads: bool, opened: str | None) -> dict[str, Any]:
        """Return the opened moment, and the moments that a leading screen may open. A sealed run is `absent`."""
        if not self.run.score:
            return {"absent": SEALED}
        shows_drivers = bool(opened) and Trait.FEATURES in self.run.traits
        context: dict[str, Any] = {"opened": opened, "drivers": shows_drivers}
        if leads and self.is_chart:
            context["moments"] = moments.propose(self.run.kind.with_timeline().open())
        return context

    def respond(self, request: Request, part: str, opened: str | None) -> HttpResponse:
        """Return the time plot's data (`chart`), the `figure`, or the drivers of the opened `moment`."""
        step = self.step
        if part == "chart" and self.is_chart:
            overlays = stored.overlays(self.run, step.others)
            return time_plot_data(request, self.run, overlays, at=opened or step.moment)
        if part == "figure":
            return image_of(self.run, self.explanation, step.moment)
        if part == "moment" and opened:
            return image_of(self.run, _OF_AN_OPENED_MOMENT, opened)
        raise Http404

    def png(self) -> bytes:
        step = self.step
        if step.others:
            return stored.overlaid(self.run, step.others)
        image = stored.read(self.run, self.explanation, step.moment, "png")
        if image is None:
            raise StillBeingMade(f"The figure of “{step}” is still being made. Try again in a minute.")
        return image
