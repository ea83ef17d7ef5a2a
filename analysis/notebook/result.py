"""What every result in a notebook can do: describe itself, show its figure, save that figure and give a table."""

import base64
import html
import io
import textwrap
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import pandas as pd
from PIL import Image

from analysis.notebook.arguments import PathLike, to_path
from explanations import kinds
from explanations.drawing.figures import render
from pipeline import storage
from pipeline.errors import InputError

IMAGE_FORMATS = ("svg", "png", "pdf")
LONGEST_REPR = 200
SIMULATED = "Simulated data."
_SCREEN_SCALE = 0.55
"""Figures are drawn for print, and are shown smaller so that their words are the size of the notebook's."""
# The classes stop Jupyter from reading a name with dollar signs as a formula.
_HTML = """<div class="tex2jax_ignore mathjax_ignore" style="max-width: 60em"><p><strong>{headline}</strong></p>
<img src="data:image/png;base64,{image}" alt="{headline}" width="{width}"
style="max-width: 100%; height: auto">{notes}</div>"""


class Result(ABC):
    """A result with a one-line description, a figure and a table. A subclass supplies those three."""

    simulated = False
    """Whether it comes from simulated data, which its figure then says."""

    @property
    @abstractmethod
    def headline(self) -> str:
        """The result in one line."""

    @property
    def notes(self) -> list[str]:
        """The sentences that are shown under the figure."""
        return []

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """Return the result's numbers as a pandas table."""

    @abstractmethod
    def _drawing(self) -> kinds.Explanation:
        """Return the plain data that draws the result's figure."""

    def save_figure(self, path: PathLike) -> None:
        """Write the figure to a file, whose name ends in .svg, .png or .pdf. An existing file is replaced."""
        target = to_path(path)
        image_format = target.suffix.lower().removeprefix(".")
        if image_format not in IMAGE_FORMATS:
            raise InputError(f"“{target.name}” does not name a format. End it in one of: {', '.join(IMAGE_FORMATS)}.")
        image = self._render(image_format)
        with storage.atomic(target) as draft:
            draft.write_bytes(image)

    def _render(self, image_format: str) -> bytes:
        return render(self._drawing(), image_format, SIMULATED if self.simulated else "")

    @cached_property
    def _png(self) -> bytes:
        return self._render("png")

    @property
    def _png_in_base64(self) -> str:
        return base64.b64encode(self._png).decode("ascii")

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {textwrap.shorten(self.headline, LONGEST_REPR, placeholder='…')}>"

    def _repr_html_(self) -> str:
        """Return the headline, the figure and the notes for Jupyter, with all their words escaped."""
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        width = round(Image.open(io.BytesIO(self._png)).width * _SCREEN_SCALE)
        return _HTML.format(headline=html.escape(self.headline), image=self._png_in_base64, width=width, notes=notes)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """Return the figure by itself as well, for consoles and for exports that cannot show HTML."""
        return {"text/html": self._repr_html_(), "image/png": self._png_in_base64}
