"""A guide as PowerPoint or PDF: one slide a step. Probes go in PowerPoint's notes, and are left out of the PDF."""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User

from analysis.qualitative.transcripts.files import plain_text
from pipeline.errors import InputError
from studyapp.core.access import Right
from studyapp.interviews.models import Guide, Step
from studyapp.interviews.steps.display import StillBeingMade
from studyapp.privacy.consent import Use
from studyapp.privacy.gate import Gate, Release, release

TYPES = {"pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation", "pdf": "application/pdf"}
WIDTH, HEIGHT, MARGIN, TOP = 13.333, 7.5, 0.4, 1.1
PICTURE_WIDTH = 8.6


@dataclass(frozen=True)
class Slide:
    title: str
    paragraphs: list[str]
    notes: str
    image: bytes | None

    @property
    def text_left(self) -> float:
        return 2 * MARGIN + PICTURE_WIDTH if self.image else MARGIN

    @property
    def font_size(self) -> int:
        """The largest at which the text fits."""
        return next(
            (size for size in range(20, 6, -1) if len(self.lines(size)) * size * 1.25 / 72 < HEIGHT - TOP - MARGIN), 6
        )

    def lines(self, size: int) -> list[str]:
        across = int((WIDTH - MARGIN - self.text_left) * 72 / size / 0.56)
        return [line for paragraph in self.paragraphs for line in (*textwrap.wrap(paragraph, across), "")]

    def picture_size(self) -> tuple[float, float]:
        from PIL import Image

        width, height = Image.open(io.BytesIO(self.image or b"")).size
        scale = min(PICTURE_WIDTH / width, (HEIGHT - TOP - MARGIN) / height)
        return width * scale, height * scale


def _slide(step: Step, gate: Gate) -> Slide:
    paragraphs = gate.text(step, "text").splitlines()
    try:
        image = step.display.png()
    except StillBeingMade:
        raise
    except InputError as error:
        image = None
        paragraphs.append(str(error))
    else:
        paragraphs.append(step.display.reading)
    notes = [f"Only for: {', '.join(step.groups)}"] if step.groups else []
    for question in step.questions.all():
        options = f" ({' · '.join(question.labels)})" if question.labels else ""
        paragraphs.append(gate.clean(question.text + options))
        notes += map(gate.clean, question.probes)
    shown = [plain_text(paragraph) for paragraph in paragraphs if paragraph.strip()]
    return Slide(plain_text(gate.text(step, "title")), shown, plain_text("\n".join(notes)), image)


def export(user: User, guide: Guide, file_format: str) -> Release:
    """Write a guide's slides. Any member may, since they hold no interview's text."""
    if file_format not in TYPES:
        raise InputError("A guide can be saved as pptx or pdf.")
    write = _powerpoint if file_format == "pptx" else _pdf

    def as_file(gate: Gate) -> bytes:
        cover = Slide(plain_text(gate.clean(str(guide))), [plain_text(guide.study.name)], "", None)
        file = io.BytesIO()
        write([cover, *(_slide(step, gate) for step in guide.steps.all())], file)
        return file.getvalue()

    return release(user, guide.study, Use.QUOTE, f"guide as {file_format}", as_file, Right.VIEW)


def _powerpoint(slides: Sequence[Slide], file: io.BytesIO) -> None:
    from pptx import Presentation
    from pptx.enum.text import PP_ALIGN
    from pptx.util import Inches, Pt

    deck = Presentation()
    deck.slide_width, deck.slide_height = Inches(WIDTH), Inches(HEIGHT)
    deck.core_properties.title, deck.core_properties.last_modified_by = slides[0].title, ""
    for slide in slides:
        page = deck.slides.add_slide(deck.slide_layouts[5])
        title = page.shapes.title
        title.left, title.top, title.width, title.height = map(Inches, (MARGIN, 0.2, WIDTH - 2 * MARGIN, 0.8))
        title.text = slide.title
        heading = title.text_frame.paragraphs[0]
        heading.font.size, heading.font.bold, heading.alignment = Pt(26), True, PP_ALIGN.LEFT
        place = slide.text_left, TOP, WIDTH - MARGIN - slide.text_left, HEIGHT - TOP - MARGIN
        frame = page.shapes.add_textbox(*map(Inches, place)).text_frame
        frame.word_wrap, frame.text = True, "\n".join(slide.paragraphs)
        for paragraph in frame.paragraphs:
            paragraph.font.size = paragraph.space_after = Pt(slide.font_size)
        if slide.image:
            page.shapes.add_picture(io.BytesIO(slide.image), *map(Inches, (MARGIN, TOP, *slide.picture_size())))
        if slide.notes:
            page.notes_slide.notes_text_frame.text = slide.notes
    deck.save(file)


def _pdf(slides: Sequence[Slide], file: io.BytesIO) -> None:
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure
    from matplotlib.image import imread

    from explanations.drawing.figures import styled

    with styled(), PdfPages(file) as document:
        for slide in slides:
            figure = Figure((WIDTH, HEIGHT))
            figure.text(MARGIN / WIDTH, 0.92, slide.title, size=min(22, 1400 / max(len(slide.title), 1)), weight="bold")
            text = "\n".join(slide.lines(slide.font_size))
            figure.text(slide.text_left / WIDTH, 1 - TOP / HEIGHT, text, size=slide.font_size, va="top")
            if slide.image:
                width, height = slide.picture_size()
                axes = figure.add_axes((MARGIN / WIDTH, 1 - (TOP + height) / HEIGHT, width / WIDTH, height / HEIGHT))
                axes.imshow(imread(io.BytesIO(slide.image)), interpolation="none")
                axes.set_axis_off()
            document.savefig(figure)
