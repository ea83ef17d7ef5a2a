import os
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings as hypothesis_settings

from tests import builders

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis_settings.load_profile("seeded")


def unavailable(reason):
    """Skip, except where skipping is forbidden."""
    (pytest.fail if os.environ.get("ICTALENS_NO_SKIP") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def real_data():
    folder = Path(os.environ.get("ICTALENS_TEST_DATA", builders.ROOT.parent / "shared" / "data"))
    if not (folder / "pinto2023").is_dir():
        unavailable("no real data: set ICTALENS_TEST_DATA to its folder")
    return folder


def pytest_collection_modifyitems(items):
    for item in items:
        for fixture, marker in (("real_data", "real_data"), ("chromium", "browser")):
            if fixture in item.fixturenames:
                item.add_marker(marker)


@pytest.fixture(scope="session")
def table_folder(tmp_path_factory):
    """A patient folder with a feature table, in which gamma power at T7 rises before each seizure."""
    return builders.table_patient(tmp_path_factory.mktemp("input") / "planted")


@pytest.fixture(scope="session")
def table_patient(table_folder, tmp_path_factory):
    from pipeline.recordings.folders import read_patient

    return read_patient(table_folder).store(tmp_path_factory.mktemp("stored"))


@pytest.fixture(scope="session")
def table_run(table_patient):
    from pipeline.training import train

    return train(table_patient)


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """A small patient with a broadband change at T7, and each model's run on first use."""
    from pipeline.recordings.simulator.recipe import Recipe
    from pipeline.recordings.simulator.simulation import Simulation
    from pipeline.training import train

    recipe = Recipe(seed=77, channels=("Fp1", "T7", "O1"), planted=("T7",), seizures=5, hours_apart=5, rate=64)
    patient = Simulation(recipe).source().store(tmp_path_factory.mktemp("simulated"))
    return SimpleNamespace(
        recipe=recipe,
        patient=patient,
        run=cache(lambda model: train(patient, builders.QUICK, predictor=builders.predictor(model))),
    )
