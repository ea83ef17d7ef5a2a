"""This module saves a guide as PowerPoint or PDF, with a cover and one slide for each step.

Probes go in PowerPoint's notes, and are left out of the PDF. Lengths are in inches, and font sizes in points.
"""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from PIL import Image

from analysis.qualitative.transcripts.files import plain_text
from pipeline.errors import InputError
from studyapp.core.access import Right
from studyapp.interviews.models import Guide, Question, Step
from studyapp.interviews.steps.display import StillBeingMade
from studyapp.privacy.consent import Use
from studyapp.privacy.gate import Gate, Release, release

TYPES = {"pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation", "pdf": "application/pdf"}
"""The media type of each format."""

_WIDTH = 13.333
_HEIGHT = 7.5
_MARGIN = 0.4
_BODY_TOP = 1.1
_BODY_HEIGHT = _HEIGHT - _BODY_TOP - _MARGIN
_PICTURE_WIDTH = 8.6

_POINTS_PER_INCH = 72
_LARGEST_FONT = 20
_SMALLEST_FONT = 6
_LINE_HEIGHT = 1.25
_CHARACTER_WIDTH = 0.56
"""A line's height and an average character's width are multiples of the font size."""

_PPTX_TITLE_ONLY_LAYOUT = 5
_PPTX_TITLE_TOP = 0.2
_PPTX_TITLE_HEIGHT = 0.8
_PPTX_TITLE_FONT = 26
_PDF_TITLE_BASELINE = 0.92
"""This is a share of the page's height, from the bottom."""
_PDF_TITLE_FONT = 22
_PDF_TITLE_ROOM = 1400
"""A title fits on one line if its characters times its font size are at most this."""


@dataclass(frozen=True)
class Slide:
    """A slide has a title, an optional PNG image on the left, paragraphs on the right, and the speaker's notes."""

    title: str
    paragraphs: list[str]
    notes: str = ""
    image: bytes | None = None

    @property
    def text_left(self) -> float:
        return 2 * _MARGIN + _PICTURE_WIDTH if self.image else _MARGIN

    @property
    def text_width(self) -> float:
        return _WIDTH - _MARGIN - self.text_left

    @property
    def font_size(self) -> int:
        """The largest font size at which the text fits."""
        for size in range(_LARGEST_FONT, _SMALLEST_FONT, -1):
            text_height = len(self.lines(size)) * size * _LINE_HEIGHT / _POINTS_PER_INCH
            if text_height < _BODY_HEIGHT:
                return size
        return _SMALLEST_FONT

    def lines(self, font_size: int) -> list[str]:
        """Wrap the paragraphs for a font size, with an empty line after each."""
        characters_per_line = int(self.text_width * _POINTS_PER_INCH / font_size / _CHARACTER_WIDTH)
        lines = []
        for paragraph in self.paragraphs:
            lines += textwrap.wrap(paragraph, characters_per_line)
            lines.append("")
        return lines


def export(user: User, guide: Guide, file_format: str) -> Release:
    """Write a guide's slides as `pptx` or `pdf`. Any member may, since they hold no interview's text."""
    if file_format not in TYPES:
        raise InputError("A guide can be saved as pptx or pdf.")
    write = _as_powerpoint if file_format == "pptx" else _as_pdf

    def as_file(gate: Gate) -> bytes:
        cover = Slide(plain_text(gate.clean(str(guide))), [plain_text(guide.study.name)])
        return write([cover, *(_slide_of(step, gate) for step in guide.steps.all())])

    return release(user, guide.study, Use.QUOTE, f"guide as {file_format}", as_file, Right.VIEW)


def _slide_of(step: Step, gate: Gate) -> Slide:
    """Make a step's slide. What researchers wrote passes through the gate."""
    image, caption = _image_and_caption(step)
    paragraphs = [*gate.text(step, "text").splitlines(), caption]
    notes = []
    if step.groups:
        notes.append(f"Only for: {', '.join(step.groups)}")
    for question in step.questions.all():
        paragraphs.append(_with_options(question, gate))
        notes += [gate.clean(probe) for probe in question.probes]
    return Slide(
        title=plain_text(gate.text(step, "title")),
        paragraphs=[plain_text(paragraph) for paragraph in paragraphs if paragraph.strip()],
        notes=plain_text("\n".join(notes)),
        image=image,
    )


def _image_and_caption(step: Step) -> tuple[bytes | None, str]:
    """Return the step's figure and how to read it, or else no figure and the reason why."""
    try:
        image = step.display.png()
    except StillBeingMade:
        raise  # Waiting will mend this, so no deck is written without the figure.
    except InputError as error:
        return None, str(error)
    return image, step.display.reading


def _with_options(question: Question, gate: Gate) -> str:
    text = gate.text(question, "text")
    if not question.labels:
        return text
    options = " · ".join(gate.clean(label) for label in question.labels)
    return f"{text} ({options})"


def _fitted_size(image: bytes) -> tuple[float, float]:
    """Return the greatest width and height at which an image fits its place on a slide."""
    width, height = Image.open(io.BytesIO(image)).size
    scale = min(_PICTURE_WIDTH / width, _BODY_HEIGHT / height)
    return width * scale, height * scale


def _as_powerpoint(slides: Sequence[Slide]) -> bytes:
    from pptx import Presentation
    from pptx.util import Inches

    deck = Presentation()
    deck.slide_width = Inches(_WIDTH)
    deck.slide_height = Inches(_HEIGHT)
    deck.core_properties.title = slides[0].title
    deck.core_properties.last_modified_by = ""
    for slide in slides:
        page = deck.slides.add_slide(deck.slide_layouts[_PPTX_TITLE_ONLY_LAYOUT])
        _set_title(page, slide.title)
        _add_paragraphs(page, slide)
        if slide.image:
            width, height = _fitted_size(slide.image)
            picture = io.BytesIO(slide.image)
            page.shapes.add_picture(picture, Inches(_MARGIN), Inches(_BODY_TOP), Inches(width), Inches(height))
        if slide.notes:
            page.notes_slide.notes_text_frame.text = slide.notes
    file = io.BytesIO()
    deck.save(file)
    return file.getvalue()


def _set_title(page: Any, text: str) -> None:
    """Place and fill the title of a PowerPoint slide."""
    from pptx.enum.text import PP_ALIGN
    from pptx.util import Inches, Pt

    title = page.shapes.title
    title.left = Inches(_MARGIN)
    title.top = Inches(_PPTX_TITLE_TOP)
    title.width = Inches(_WIDTH - 2 * _MARGIN)
    title.height = Inches(_PPTX_TITLE_HEIGHT)
    title.text = text
    line = title.text_frame.paragraphs[0]
    line.font.size = Pt(_PPTX_TITLE_FONT)
    line.font.bold = True
    line.alignment = PP_ALIGN.LEFT


def _add_paragraphs(page: Any, slide: Slide) -> None:
    """Add a box with the slide's paragraphs to a PowerPoint slide."""
    from pptx.util import Inches, Pt

    box = page.shapes.add_textbox(
        left=Inches(slide.text_left), top=Inches(_BODY_TOP), width=Inches(slide.text_width), height=Inches(_BODY_HEIGHT)
    )
    box.text_frame.word_wrap = True
    box.text_frame.text = "\n".join(slide.paragraphs)
    font_size = Pt(slide.font_size)
    for paragraph in box.text_frame.paragraphs:
        paragraph.font.size = font_size
        paragraph.space_after = font_size


def _as_pdf(slides: Sequence[Slide]) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    from explanations.drawing.figures import styled

    file = io.BytesIO()
    with styled(), PdfPages(file) as document:
        for slide in slides:
            figure = Figure((_WIDTH, _HEIGHT))
            _draw_slide(figure, slide)
            document.savefig(figure)
    return file.getvalue()


def _draw_slide(figure: Any, slide: Slide) -> None:
    """Draw a slide on a matplotlib figure, whose coordinates are shares of the page from its bottom left corner."""
    from matplotlib.image import imread

    title_font = min(_PDF_TITLE_FONT, _PDF_TITLE_ROOM / max(len(slide.title), 1))
    figure.text(_MARGIN / _WIDTH, _PDF_TITLE_BASELINE, slide.title, size=title_font, weight="bold")
    text = "\n".join(slide.lines(slide.font_size))
    figure.text(slide.text_left / _WIDTH, 1 - _BODY_TOP / _HEIGHT, text, size=slide.font_size, va="top")
    if slide.image:
        width, height = _fitted_size(slide.image)
        bottom = 1 - (_BODY_TOP + height) / _HEIGHT
        axes = figure.add_axes((_MARGIN / _WIDTH, bottom, width / _WIDTH, height / _HEIGHT))
        axes.imshow(imread(io.BytesIO(slide.image)), interpolation="none")
        axes.set_axis_off()
