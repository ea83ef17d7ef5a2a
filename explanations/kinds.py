"""The kinds of explanation, and how to read each. Importing this module costs nothing."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pipeline.run import Run

NO_MODEL = "This run is imported output: its model and features are not here, so only the time plot applies."


class Explanation(Protocol):
    """A dataclass of plain values and arrays that can draw itself."""

    def draw(self) -> "Figure": ...


@dataclass(frozen=True)
class Kind:
    key: str
    title: str
    reading: str
    needs_model: bool = True

    def explain(self, run: "Run") -> Explanation:
        explanation: Explanation = import_module(f"explanations.{self.key}").explain(run)
        return explanation


KINDS = {
    kind.key: kind
    for kind in (
        Kind(
            "time_plot",
            "Time plot",
            "Firing Power is the share of recent windows that the model called preictal. Above the dashed line it "
            "raises an alarm, which is true if it falls in a blue preictal period.",
            needs_model=False,
        ),
        Kind(
            "coefficients",
            "Selected features",
            "A bar to the right means that a higher value pushes the model towards preictal. Features that move "
            "together share their weight, and may even take opposite signs.",
        ),
        Kind(
            "shap",
            "SHAP values",
            "Each dot is one window of the test period. The further right, the more that feature pushed the window "
            "towards preictal. This describes the model, not the brain.",
        ),
        Kind(
            "ice",
            "ICE and partial dependence",
            "Each thin line is one window, as one feature is changed and the rest are held still. The thick line is "
            "the average over windows. Ticks along the bottom show where most real values lie.",
        ),
        Kind(
            "counterfactual",
            "Counterfactual",
            "Each line is the smallest change to one feature that would reverse the model's call on this one "
            "window, with the other features held still. An alarm depends on many windows.",
        ),
    )
}
