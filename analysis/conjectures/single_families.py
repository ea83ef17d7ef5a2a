"""The retrains of Pinto et al. 2023: can one family of features alone do what the model did?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pipeline.errors import InputError
from pipeline.features.catalogue import Column
from pipeline.patient import Patient
from pipeline.periods import split
from pipeline.progress import Progress, silent
from pipeline.run import Run
from pipeline.training import train

BANDS = ("delta", "theta", "alpha", "beta", "gamma")


@dataclass(frozen=True)
class Family:
    key: str
    label: str
    columns: tuple[str, ...]


def families(columns: Sequence[str]) -> list[Family]:
    """Those of the seven families that `columns` has.

    A band is its absolute power, because muscle noise moves every relative power. Only a table
    without it gets the relative power, under that name.
    """
    choices = {b: [(f"{b} power", f"power_{b}"), (f"relative {b} power", f"relative_{b}")] for b in BANDS}
    choices |= {"total": [("total power", "total_power")], "variance": [("variance", "activity")]}
    features = {name: Column.parse(name).feature for name in columns}
    found = []
    for key, options in choices.items():
        for label, stem in options:
            members = tuple(n for n, f in features.items() if f.family != "own" and f.name.startswith(stem))
            if members:
                found.append(Family(key, label, members))
                break
    if not found:
        raise InputError(
            "This patient has no band power, total power or variance to retrain on. Import the EEG, or name "
            "the table's columns like T7__power_theta."
        )
    return found


def retrain(
    patient: Patient, original: Run, predictor: str = "logistic", progress: Progress = silent
) -> list[tuple[Family, Run]]:
    """Train on each family alone, with the original's preictal period and number of features."""
    if original.model is None:
        raise InputError("This run is imported output, so it has no model to retrain. Import its EEG and train it.")
    # A network has no features to leave out, so logistic models stand in for it.
    predictor, chosen = (predictor if original.model.features else "logistic"), original.chosen
    assert chosen
    settings = replace(
        original.settings,
        sop_grid=(original.sop_minutes,),
        k_grid=(chosen.k,) if chosen.k else original.settings.k_grid,
        c_grid=(chosen.c,) if chosen.c else original.settings.c_grid,
    )
    division = split(patient.timeline, original.settings)
    found, results = families(patient.columns), list[tuple[Family, Run]]()
    for family in found:
        progress(len(results) / len(found))
        results.append(
            (family, train(patient, settings, predictor=predictor, columns=family.columns, division=division))
        )
    return results
