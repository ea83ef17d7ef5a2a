from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from pipeline.errors import InputError
from pipeline.progress import Progress
from pipeline.segments.settings import CHOICES, PAPER_GRID, SegmentSettings, crossed
from studyapp.core import command
from studyapp.core.accounts import importer
from studyapp.core.names import find_named
from studyapp.runs.formatting import score_table
from studyapp.runs.models import Patient, SegmentSet
from studyapp.runs.options import add_setting, listed
from studyapp.segments.formatting import in_detail

AXES = (*CHOICES, "keep")


class Command(command.Command):
    help = "Cross-validate a classifier of labelled segments, or a grid of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add, defaults = parser.add_argument, SegmentSettings()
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
        for name, meaning in (
            ("folds", "of the cross-validation"),
            ("epochs", "of a network"),
            ("seed", "the same seed gives the same run"),
        ):
            add_setting(parser, f"--{name}", name, defaults, meaning)
        add("--name", default="", help="of the segments; the file's by default")
        add("--label", default="", metavar="COLUMN", help="of a table, unless it is y, label, class or target")
        add("--group", default="", metavar="COLUMN", help="of a table, unless it is patient, subject or recording")
        add("--seizure", type=listed(str), default=(), metavar="A,B", help="a table's labels that are seizures")

    def handle(self, sources: list[str], **options: Any) -> None:
        from studyapp.runs.kinds.classifier import SegmentClassifier
        from studyapp.segments import actions

        axes = {name: options[name] or (PAPER_GRID.get(name, ()) if options["grid"] else ()) for name in AXES}
        wanted = crossed(options | dict.fromkeys(AXES), axes)
        with self.step("Reading") as progress:
            segments = _segments(sources, options, progress, wanted)
        if options["ablate"]:
            wanted = [ablation for settings in wanted for ablation in actions.ablations(segments, settings)]
        with self.step("Classifying") as progress:
            runs = actions.classify_each(segments, wanted, progress)
        text = [segments.title, score_table(runs)]
        if len(runs) == 1 and (score := SegmentClassifier(runs[0]).score):
            text.append(in_detail(score))
        text += dict.fromkeys(run.kind.method() for run in runs)
        document = {"runs": [run.as_json() for run in runs], "warnings": segments.open().warnings}
        self.report(runs[0].as_json() | document, "\n\n".join(text))


def _segments(
    sources: list[str], options: dict[str, Any], progress: Progress, wanted: list[SegmentSettings]
) -> SegmentSet:
    """A patient's folder has the patient's name, so a folder is read only if it is the Bonn one or nobody's."""
    from pipeline.segments.bonn import holds_bonn
    from studyapp.runs.actions import named_patient
    from studyapp.segments import actions

    path, name = Path(sources[0]), options["name"]
    if len(sources) > 1:
        return actions.cut_segments(importer(), list(map(named_patient, sources)), name, progress, wanted)
    if not path.is_file() and not (path.is_dir() and holds_bonn(path)):
        if patient := find_named(Patient.objects.all(), path.resolve().name if path.is_dir() else sources[0]):
            return actions.cut_segments(importer(), [patient], name, progress, wanted)
        if known := find_named(SegmentSet.objects.all(), sources[0]):
            return known
        raise InputError(
            f"{path} is no labelled table, Bonn folder or zip, nor the name of a patient or of stored segments. "
            "Check the path, or import the patient first."
        )
    return actions.import_segments(
        importer(), path, name, options["label"], options["group"], options["seizure"], wanted
    )
