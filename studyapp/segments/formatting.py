"""A classifier's scores in words, for the terminal."""

from analysis.segment_score import SegmentScore
from studyapp.core.command import as_table
from studyapp.runs.formatting import number


def in_detail(score: SegmentScore) -> str:
    """Return a table of each class's scores and calls, and then the accuracy under any noise."""
    called_headings = [f"Called {position}" for position in range(1, len(score.classes) + 1)]
    rows = [["Class", "Precision", "Recall", "F1", "AUC", *called_headings]]
    for position, (class_score, called) in enumerate(zip(score.classes, score.confusion, strict=True), 1):
        figures = (class_score.precision, class_score.recall, class_score.f1, class_score.auc)
        rows.append([f"{position} {class_score.name}", *map(number, figures), *map(str, called)])
    noise = [f"Accuracy under noise at {noisy.snr:g} dB: {number(noisy.accuracy, 4)}" for noisy in score.noise]
    return "\n".join([as_table(rows), *noise])
