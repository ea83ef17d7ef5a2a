"""Models that turn windows into scores, behind one protocol. Importing this package costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING

from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.predictors.protocol import Predictor

MODELS = {
    "logistic": "Logistic regression",
    "svm": "Ensemble of 15 SVMs",
    "cnn": "Ensemble of 3 CNNs",
    "xgboost": "XGBoost",
}


def check_model(name: str) -> None:
    if name not in MODELS:
        raise InputError(f"There is no model called “{name}”. Choose from: {', '.join(MODELS)}.")


def predictor_named(name: str) -> "Predictor":
    check_model(name)
    predictor: Predictor = import_module(f"{__name__}.{name}").fit
    return predictor
