"""Predictors turn windows into scores, behind one protocol. Importing this package loads nothing heavy."""

from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from pipeline.registry import Entry, Registry

if TYPE_CHECKING:
    from pipeline.predictors.protocol import Model, Predictor


@dataclass(frozen=True, kw_only=True)
class PredictorKind(Entry):
    """This entry offers a predictor. Its module has a function `fit` that follows `protocol.Predictor`."""

    model_class: str
    """The class of its fitted model, as `module:Class`. Its `open` reads what its `save` wrote."""
    saved_as: str
    """The `kind` that `save` writes. With `searches_c`, it tells which predictor made a stored run."""
    searches_c: bool = False
    """Whether the search also chooses the SVMs' regularisation, C."""
    quick: bool = False
    """Whether it retrains within seconds, so that a test of it need not wait in the slow queue."""

    @property
    def fit(self) -> "Predictor":
        return self.load().fit

    def open_model(self, saved: dict[str, Any], folder: Path) -> "Model":
        """Read a fitted model from a run's folder, given what its `save` returned."""
        return resolve_name(self.model_class).open(saved, folder)


PREDICTORS = Registry(
    "model",
    PredictorKind(
        "logistic",
        "Logistic regression",
        "pipeline.predictors.logistic",
        model_class="pipeline.predictors.linear:LinearModel",
        saved_as="linear",
        quick=True,
    ),
    PredictorKind(
        "svm",
        "Ensemble of 15 SVMs",
        "pipeline.predictors.svm",
        model_class="pipeline.predictors.linear:LinearModel",
        saved_as="linear",
        searches_c=True,
    ),
    PredictorKind(
        "cnn",
        "Ensemble of 3 CNNs",
        "pipeline.predictors.cnn",
        model_class="pipeline.predictors.cnn:NetworkModel",
        saved_as="networks",
    ),
    PredictorKind(
        "xgboost",
        "XGBoost",
        "pipeline.predictors.xgboost",
        model_class="pipeline.predictors.xgboost:TreeModel",
        saved_as="trees",
    ),
)
STAND_IN = "logistic"
"""The predictor that is retrained on some features in place of a network, which has none to leave out."""


def predictor_that_saved(saved_as: str, searched_c: bool) -> PredictorKind:
    """Return the predictor that made a stored run, from the format of its model and from its search."""
    return next(kind for kind in PREDICTORS.values() if (kind.saved_as, kind.searches_c) == (saved_as, searched_c))


def model_title(name: str) -> str:
    """Return a predictor's title. A name that is not registered was given to imported output, and stays as it is."""
    return PREDICTORS[name].title if name in PREDICTORS else name
