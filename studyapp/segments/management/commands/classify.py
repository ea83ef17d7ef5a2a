"""The `classify` command, which cross-validates classifiers of labelled segments."""

from argparse import ArgumentParser
from typing import Any

from analysis.segment_score import SegmentScore
from pipeline.segments.settings import CHOICES, PAPER_GRID, SegmentSettings, crossed
from studyapp.core import command
from studyapp.runs.formatting import score_table
from studyapp.runs.models import Run, SegmentSet
from studyapp.runs.options import add_setting, listed
from studyapp.segments.formatting import in_detail

AXES = (*CHOICES, "keep")
"""The settings that take several values, of which every combination is run."""


class Command(command.Command):
    help = "Cross-validate a classifier of labelled segments, or a grid of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        defaults = SegmentSettings()
        add(
            "sources",
            nargs="+",
            metavar="PATH",
            help="a labelled table, the Bonn folder or zip, or imported patients' names",
        )
        for name, known in CHOICES.items():
            usual = "the model's own" if name in ("scaling", "selection") else getattr(defaults, name)
            add(
                f"--{name}",
                type=listed(str.lower),
                default=(),
                metavar="A,B",
                help=f"any of {', '.join(known)} ({usual})",
            )
        add(
            "--keep",
            type=listed(float),
            default=(),
            metavar="A,B",
            help="pca, chi2: the percentages of columns to keep (50)",
        )
        add("--grid", action="store_true", help="the deep comparison's values for each of those that is not given")
        add("--ablate", action="store_true", help="also run each group of features alone")
        add("--only", metavar="A,B", help="only these features, families, groups or bands")
        add("--without", metavar="A,B", help="all but these")
        add("--snr", type=listed(float), metavar="A,B", help="also test under white noise at these ratios, in dB")
        add("--holdout", action="store_true", help="test on the first fold alone")
        add("--rows", type=listed(int), metavar="A,B", help="also explain these segments, counted from 1")
        add("--no-explain", dest="explain", action="store_false", help="only score")
        add_setting(parser, "--folds", "folds", defaults, "of the cross-validation")
        add_setting(parser, "--epochs", "epochs", defaults, "of a network")
        add_setting(parser, "--seed", "seed", defaults, "the same seed gives the same run")
        add("--name", default="", help="of the segments; the file's by default")
        add("--label", default="", metavar="COLUMN", help="of a table, unless it is y, label, class or target")
        add("--group", default="", metavar="COLUMN", help="of a table, unless it is patient, subject or recording")
        add("--seizure", type=listed(str), default=(), metavar="A,B", help="a table's labels that are seizures")

    def handle(self, sources: list[str], **options: Any) -> None:
        # These load NumPy and pandas.
        from studyapp.segments import actions
        from studyapp.segments.sources import find_segments

        wanted = _wanted_settings(options)
        with self.step("Reading") as progress:
            segments = find_segments(sources, options, wanted, progress)
        if options["ablate"]:
            wanted = actions.ablations(segments, wanted)
            actions.check_possible(segments.open(), wanted)
        with self.step("Classifying") as progress:
            runs = actions.classify_each(segments, wanted, progress)

        scores = [run.as_json() for run in runs]
        document = scores[0] | {"runs": scores, "warnings": segments.open().warnings}
        self.report(document, _in_words(segments, runs))


def _wanted_settings(options: dict[str, Any]) -> list[SegmentSettings]:
    """Return the settings of each run that the options ask for."""
    axes = {}
    for name in AXES:
        if options[name]:
            axes[name] = options[name]
        elif options["grid"]:
            axes[name] = PAPER_GRID.get(name, ())
    common = options | dict.fromkeys(AXES)  # An axis without values is None, and so gets its default.
    return crossed(common, axes)


def _in_words(segments: SegmentSet, runs: list[Run]) -> str:
    """Write the table of scores, a single run's scores by class, and how the folds were split."""
    paragraphs = [segments.title, score_table(runs)]
    if len(runs) == 1:
        score = runs[0].score
        if isinstance(score, SegmentScore):
            paragraphs.append(in_detail(score))
    distinct_methods = dict.fromkeys(run.kind.method() for run in runs)
    return "\n\n".join([*paragraphs, *distinct_methods])
