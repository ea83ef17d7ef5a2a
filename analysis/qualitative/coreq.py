"""This module words the 32 topics of the COREQ checklist (Tong, Sainsbury and Craig 2007) in our own way."""

from collections.abc import Mapping

from analysis.documents import Table

TOPICS = {
    "interviewers": "Who held the interviews",
    "credentials": "Their qualifications",
    "occupation": "Their jobs at the time",
    "gender": "Their gender",
    "experience": "Their training and experience",
    "relationship": "Any earlier acquaintance with participants",
    "knowledge": "What participants knew about them",
    "stance": "Their interests and assumptions",
    "orientation": "The methodology",
    "sampling": "How participants were chosen",
    "approach": "How they were invited",
    "size": "How many took part",
    "refusals": "How many declined or left, and why",
    "setting": "Where interviews took place",
    "others": "Who else was there",
    "sample": "Who the participants were",
    "guide": "The guide, and any trial of it",
    "repeats": "Second interviews",
    "recording": "Recording",
    "notes": "Notes taken",
    "duration": "Length of interviews",
    "saturation": "Saturation",
    "returned": "Participants' review of transcripts",
    "coders": "How many people coded",
    "tree": "The structure of codes",
    "derivation": "Where themes came from",
    "software": "Software",
    "checking": "Participants' response to the findings",
    "quotations": "Quotations, and who said them",
    "consistency": "Fit between data and findings",
    "major": "The main themes",
    "minor": "Lesser themes and contrary cases",
}


def checklist(known: Mapping[str, str]) -> Table:
    """Return the checklist as a table, with what is `known` about the study filled in by the keys of `TOPICS`."""
    rows: list[tuple[object, ...]] = [("Item", "Topic", "In this study")]
    for number, (key, topic) in enumerate(TOPICS.items(), 1):
        rows.append((number, topic, known.get(key) or "For the authors to fill in."))
    return Table(rows)
