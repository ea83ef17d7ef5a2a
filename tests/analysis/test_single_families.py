import pytest

from analysis.conjectures.single_families import families, retrain
from analysis.score import score_run
from pipeline.errors import InputError
from pipeline.features.catalogue import catalogue


def test_the_seven_families_hold_absolute_powers_only():
    found = {f.label: f.columns for f in families([f"T7__{feature.name}" for feature in catalogue()])}
    assert found == {
        **{f"{band} power": (f"T7__power_{band}",) for band in ("delta", "theta", "alpha", "beta")},
        "gamma power": tuple(f"T7__power_gamma{n}" for n in (1, 2, 3, 4)),
        "total power": ("T7__total_power",),
        "variance": ("T7__activity",),
    }


def test_a_table_without_absolute_power_says_that_it_is_relative():
    assert [f.label for f in families(["EEG__relative_delta", "EEG__skewness"])] == ["relative delta power"]
    with pytest.raises(InputError, match="no band power"):
        families(["heart_rate", "power_delta_squared"])


def test_only_the_planted_family_predicts(table_patient, table_run):
    results = retrain(table_patient, table_run)
    assert [family.key for family, run in results if score_run(run).predicted == 2] == ["gamma"]
    for family, run in results:
        assert set(run.model.features) <= set(family.columns)
        assert run.sop_minutes == table_run.sop_minutes
        assert (run.timeline.times == table_run.timeline.times).all()
