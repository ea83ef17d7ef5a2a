"""This part of the report says whether the codes reached saturation, and how well the coders agreed."""

from collections.abc import Iterator

from analysis.documents import Block, Heading, Image, Table
from analysis.qualitative import agreement
from explanations.drawing.figures import render
from studyapp.coding import tables
from studyapp.coding.comparison import compare_coders, estimate_in_words
from studyapp.coding.index import codings_of
from studyapp.core.models import Study


def coding_part(study: Study, answers: dict[str, str]) -> Iterator[Block]:
    """Yield saturation and agreement, and add the coders and saturation to the checklist's `answers`."""
    codings = codings_of(study, user=None)
    coder_ids = set(codings.coder.tolist())
    answers["coders"] = f"Coders: {len(coder_ids)}."

    yield Heading("Saturation and agreement")
    if by_group := tables.saturations(study, codings.not_dropped()):
        answers["saturation"] = "; ".join(f"{group}: {saturation.report}" for group, saturation in by_group.items())
        yield f"Code saturation, with a base of 4, runs of 2 and a threshold of 5%. {answers['saturation']}."
        yield Image(render(by_group[tables.EVERYONE], "png"), "New codes in each interview")
    yield from _agreement(study)


def _agreement(study: Study) -> Iterator[Block]:
    """Yield each measure of agreement over all codes together."""
    comparison = compare_coders(study, user=None)
    if not comparison.codes:
        yield "No interview was finished by two coders, so agreement is undefined."
        return
    measured = agreement.measure(comparison.material, len(comparison.codes), shown=[])
    yield f"Agreement of {len(comparison.chosen)} coders over all codes, on {measured.units} turns or paragraphs."
    rows = [(agreement.MEASURES[key], estimate_in_words(overall)) for key, [overall] in measured.estimates.items()]
    yield Table([("Measure", "Value (95% interval)"), *rows])
