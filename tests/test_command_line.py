"""The real command, in a process of its own."""

import json
import os
import subprocess

import pytest

from tests.builders import command_line, ictalens, noise, write_edf, write_seizures


def test_help_imports_nothing_heavy_and_writes_nothing(tmp_path):
    line = command_line(tmp_path / "home", "--help")
    line["env"]["PYTHONPROFILEIMPORTTIME"] = "1"
    result = subprocess.run(**line, capture_output=True, check=True)
    imported = {row.split("|")[-1].strip() for row in result.stderr.splitlines()}
    assert "django" in imported
    assert not imported & {"numpy", "pandas", "scipy", "matplotlib", "sklearn", "numba", "plotly"}
    assert "import_patient" in result.stdout
    assert not (tmp_path / "home").exists()


def test_bad_input_gets_one_line_and_no_traceback(tmp_path):
    path = write_edf(write_seizures(tmp_path / "p", []) / "a.edf", {"C3": noise(30)})
    path.write_bytes(path.read_bytes()[:-7])
    result = ictalens(tmp_path / "home", "import_patient", tmp_path / "p", "--json")
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert "a.edf is truncated" in result.stderr
    assert json.loads(ictalens(tmp_path / "home", "scores", "--json").stdout)["runs"] == []
    if os.name == "posix":
        assert (tmp_path / "home").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("zone", ["Europe/Lisbon", "America/New_York"])
def test_times_are_wall_clock_in_any_server_zone(tmp_path, table_folder, monkeypatch, zone):
    monkeypatch.setenv("TZ", zone)
    imported = json.loads(ictalens(tmp_path, "import_patient", table_folder, "--json").stdout)
    assert (imported["seizures"][0], imported["hours"]) == ("2020-03-29T01:00:00", 27.5)
