"""This package tests conjectures about a run. Importing it loads nothing heavy."""

from dataclasses import dataclass, fields
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from pipeline.errors import InputError
from pipeline.predictors import PREDICTORS
from pipeline.registry import Entry, Registry
from pipeline.segments.settings import SegmentSettings
from pipeline.settings import Settings, check_range

if TYPE_CHECKING:
    from analysis.conjectures.finding import Finding
    from analysis.conjectures.material import Material

NO_MODEL = "This run is imported output, so there is no model to retrain. That needs the patient's EEG or features."


@dataclass(frozen=True, kw_only=True)
class ConjectureTest(Entry):
    """A test on offer, whose title is the claim that it tests.

    Its module has `RULE`, which says in words how the verdict is reached, and a function `test(material, plan)` that
    returns a `Finding`.
    """

    takes: tuple[str, ...] = ()
    """The fields of `Plan` that it reads, besides the margin."""
    requires: str = ""
    """If it cannot run without one of those options, the words that ask for it."""
    options_exclude_each_other: bool = False
    retrains: bool = False
    """Whether it trains new models, for which it needs the patient's features."""
    segments_module: str = ""
    """The module that does the same test on a classifier of segments, if there is one."""

    def load_for_segments(self) -> ModuleType:
        """Import the module that tests a classifier of segments, or raise an `InputError` if there is none."""
        if not self.segments_module:
            able = " or ".join(f"“{test.key}”" for test in TESTS.values() if test.segments_module)
            raise InputError(f"A classifier of segments has no timeline, so only the test {able} applies to it.")
        return import_module(self.segments_module)

    def rule(self, margin: str) -> str:
        """Return the rule for a predictor's run, with these words for the margin."""
        return _filled_in(self.load().RULE, margin)

    def rule_for_segments(self, margin: str) -> str:
        """Return the rule for a classifier's run, with these words for the margin."""
        return _filled_in(self.load_for_segments().RULE, margin)


def _filled_in(rule: str, margin: str) -> str:
    """Return a module's `RULE` on one line, with the margin in place of `{margin}` or `{margin:g}`."""
    # The margin comes as text, which `str.format` would refuse for `:g`.
    one_line = " ".join(rule.split())
    return one_line.replace("{margin:g}", margin).replace("{margin}", margin)


TESTS = Registry(
    "test",
    ConjectureTest(
        "channels",
        "These electrodes are enough (only), or needed (without).",
        "analysis.conjectures.claims.channels",
        takes=("only", "without"),
        requires="either “only” or “without”",
        options_exclude_each_other=True,
        retrains=True,
    ),
    ConjectureTest(
        "circadian",
        "False alarms return at the same time of day; or (forecaster) the model does no better than the clock.",
        "analysis.conjectures.claims.circadian",
        takes=("forecaster",),
    ),
    ConjectureTest("drift", "Firing Power rises over days.", "analysis.conjectures.claims.drift"),
    ConjectureTest(
        "events",
        "Alarms follow logged activities or changes of medication.",
        "analysis.conjectures.claims.events",
        takes=("event",),
    ),
    ConjectureTest(
        "features",
        "These features are enough (only), or needed (without).",
        "analysis.conjectures.claims.features",
        takes=("only", "without"),
        requires="either “only” or “without”",
        options_exclude_each_other=True,
        retrains=True,
        segments_module="analysis.conjectures.segments",
    ),
    ConjectureTest(
        "muscle", "The alarms come from muscle artefact.", "analysis.conjectures.claims.muscle", retrains=True
    ),
    ConjectureTest(
        "settings",
        "Another setting would predict better.",
        "analysis.conjectures.claims.settings",
        takes=("sop", "threshold", "model"),
        requires="another SOP, threshold or model",
        retrains=True,
    ),
    ConjectureTest("sleep", "The model follows sleep or waking.", "analysis.conjectures.claims.sleep"),
)


@dataclass(frozen=True)
class Plan:
    """A test with its options. Each test takes the margin, and the options that its entry in `TESTS` names."""

    test: str
    margin: float = 0.1
    """The smallest effect that matters."""
    only: str = ""
    without: str = ""
    """The features or channels to keep, or to leave out, as names with commas between them."""
    event: str = ""
    """Only events with these words in their label count. By default all events do."""
    forecaster: bool = False
    """Whether to compare the model with the circadian forecaster."""
    sop: float | None = None
    threshold: float | None = None
    model: str = ""
    """The SOP in minutes, the Firing Power threshold and the predictor to try in place of the run's."""

    def __post_init__(self) -> None:
        entry = self.entry
        given = [name for name in self.options if name != "margin"]
        if unused := [name for name in given if name not in entry.takes]:
            raise InputError(f"The test “{self.test}” does not take: {', '.join(unused)}.")
        too_many = entry.options_exclude_each_other and len(given) > 1
        if entry.requires and (too_many or not given):
            raise InputError(f"The test “{self.test}” needs {entry.requires}.")
        if self.model:
            PREDICTORS.named(self.model)
        check_range("The margin", self.margin, 0.01, 0.9)
        # Settings refuses a value that is out of range.
        if self.sop is not None:
            Settings(sop_grid=(self.sop,))
        if self.threshold is not None:
            Settings(threshold=self.threshold)

    def __str__(self) -> str:
        parts = [self.test]
        for name, value in self.options.items():
            is_switch = value is True
            parts.append(name if is_switch else f"{name} {value}")
        return ", ".join(parts)

    @property
    def entry(self) -> ConjectureTest:
        return TESTS.named(self.test)

    @property
    def options(self) -> dict[str, object]:
        """The options that are not at their default, by name."""
        options = {}
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name != "test" and value != field.default:
                options[field.name] = value
        return options

    @property
    def rule(self) -> str:
        """The words that say how the verdict on a predictor's run is reached."""
        return self.entry.rule(f"{self.margin:g}")

    def apply(self, material: "Material") -> "Finding":
        """Run the test on a predictor's run. Any retrains are left in `material.retrains`."""
        return self.entry.load().test(material, self)


def check_for_segments(plan: Plan, settings: SegmentSettings) -> None:
    """Raise an `InputError` unless the plan can be applied to a classifier's run with these settings."""
    plan.entry.load_for_segments()
    if settings.only or settings.without:
        raise InputError("This run leaves out features already. Test one that has them all.")
