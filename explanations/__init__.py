"""Explanations turn a run into plain data and figures.

Each kind of explanation is a module whose `explain` gives data that can draw itself, and `explanations.kinds` lists
them. A predictor's kinds can be imported from here by their keys, as can `figures`, which writes one as an image:

    from explanations import figures, shap

    svg = figures.render(shap.explain(run), "svg")
"""

from importlib import import_module
from types import ModuleType

from explanations.kinds import KINDS


def __getattr__(name: str) -> ModuleType:
    """Import an exported module on first use, since each needs NumPy and matplotlib."""
    if name == "figures":
        return import_module("explanations.drawing.figures")
    if name in KINDS:
        return KINDS[name].load()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
