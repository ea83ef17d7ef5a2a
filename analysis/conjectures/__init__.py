"""Tests of conjectures about a run. Importing this package costs nothing."""

import pkgutil
from dataclasses import dataclass, fields
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from pipeline.errors import InputError
from pipeline.predictors import check_model
from pipeline.segments.settings import SegmentSettings
from pipeline.settings import Settings, check_range

if TYPE_CHECKING:
    from analysis.conjectures.finding import Finding
    from analysis.conjectures.material import Material

TESTS = tuple(module.name for module in pkgutil.iter_modules([str(Path(__file__).with_name("claims"))]))
NO_MODEL = "This run is imported output, so there is no model to retrain. That needs the patient's EEG or features."

SEGMENT_RULE = """Given an original above chance, in folds that do not leak: “only” is supported if the retrain is as
good and refuted if it is clearly worse, and “without” the other way round. A retrain is clearly worse if a corrected
t-test over the folds puts its loss of balanced accuracy above {margin:g}, and as good if it puts it below and the
retrain is above chance."""


@dataclass(frozen=True)
class Plan:
    """A test with its options. Each test takes the margin and those in its `TAKES`."""

    test: str
    margin: float = 0.1
    """The smallest effect that matters."""
    only: str = ""
    without: str = ""
    """Names with commas between them."""
    event: str = ""
    forecaster: bool = False
    sop: float | None = None
    threshold: float | None = None
    model: str = ""

    def __post_init__(self) -> None:
        takes = module_of(self.test).TAKES
        given = [name for name in self.options if name != "margin"]
        if unused := [name for name in given if name not in takes]:
            raise InputError(f"The test “{self.test}” does not take: {', '.join(unused)}.")
        if "only" in takes and len(given) != 1:
            raise InputError(f"The test “{self.test}” needs either “only” or “without”.")
        if "sop" in takes and not given:
            raise InputError(f"The test “{self.test}” needs another SOP, threshold or model.")
        if self.model:
            check_model(self.model)
        check_range("The margin", self.margin, 0.01, 0.9)
        Settings(sop_grid=(30 if self.sop is None else self.sop,), threshold=self.threshold or 0)

    def __str__(self) -> str:
        return ", ".join([self.test, *(n if v is True else f"{n} {v}" for n, v in self.options.items())])

    @property
    def options(self) -> dict[str, object]:
        """Those that are not at their default."""
        return {f.name: value for f in fields(self)[1:] if (value := getattr(self, f.name)) != f.default}

    @property
    def rule(self) -> str:
        return rule_of(self.test, f"{self.margin:g}")

    def apply(self, material: "Material") -> "Finding":
        return module_of(self.test).test(material, self)


class Test(Protocol):
    """A module of `claims`."""

    CLAIM: str
    RULE: str
    TAKES: tuple[str, ...]
    RETRAINS: bool

    def test(self, material: "Material", plan: Plan) -> "Finding": ...


def module_of(name: str) -> Test:
    if name not in TESTS:
        raise InputError(f"There is no test called “{name}”. Choose from: {', '.join(TESTS)}.")
    return cast(Test, import_module(f"{__name__}.claims.{name}"))


def rule_of(test: str, margin: str, of_segments: bool = False) -> str:
    return " ".join((SEGMENT_RULE if of_segments else module_of(test).RULE).split()).replace("{margin:g}", margin)


def check_for_segments(plan: Plan, settings: SegmentSettings) -> None:
    if plan.test != "features":
        raise InputError("A classifier of segments has no timeline, so only the test “features” applies to it.")
    if settings.only or settings.without:
        raise InputError("This run leaves out features already. Test one that has them all.")
