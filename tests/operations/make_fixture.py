"""Write the data folder and the backup that later releases must open: `python -m tests.operations.make_fixture`.

Run it once for each new version of the storage format, and never for a version that has been released.
"""

import shutil
import tempfile
from pathlib import Path

from pipeline import storage
from tests.builders import ictalens, output_patient
from tests.operations.conftest import done, inside

SIMULATE = """
from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.simulation import Simulation
from pipeline.settings import FeatureSettings
from studyapp.core.accounts import first_account
from studyapp.runs.actions import import_patient
recipe = Recipe(seed=1, channels=("T7",), planted=("T7",), seizures=4, hours_apart=5, rate=64)
import_patient(first_account(), "simulated", Simulation(recipe).source(FeatureSettings(window_seconds=240)))
"""


def main(scratch, folder):
    home = scratch / "home"
    inside(home, "fill")
    assert ictalens(home, "shell", "-c", SIMULATE).returncode == 0
    for patient, model in (("planted", "svm"), ("planted", "xgboost"), ("simulated", "cnn")):
        done(home, "train", patient, "--model", model, "--sop", 40, "--k", 3, "--c", 1, "--epochs", 3)
    done(home, "import_output", output_patient(scratch / "other"), "--sop", 30)
    done(home, "conjecture", 1, "--test", "features", "--without", "gamma", "--study", "Study")
    done(home, "classify", "Segments", "--model", "knn", "--holdout")
    for path in home.glob("patients/*/patient.json"):
        record = storage.read_record(path)
        for link in record["origin"]["files"]:
            link["path"] = Path(link["path"]).name
        storage.write_record(path, record)
    (home / "secret_key").write_text("only for tests")
    folder.mkdir()
    done(home, "backup", folder / "backup.zip")
    assert (
        ictalens(home, "shell", "-c", "from django.db import connection as c; c.cursor().execute('VACUUM')").returncode
        == 0
    )
    shutil.make_archive(folder / "home", "xztar", home)
    print(inside(home, "opened"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), Path(__file__).with_name(f"format-{storage.FORMAT_VERSION}"))
