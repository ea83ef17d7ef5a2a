import re
import shutil
from pkgutil import resolve_name

import pytest

from analysis.conjectures import TESTS
from tests.builders import ROOT

PYTHON_PAGE = (ROOT / "docs" / "python.md").read_text("utf-8")


@pytest.fixture
def beside_a_patient(table_folder, tmp_path, monkeypatch):
    """Work in an empty folder, but for the patient folder that the examples call P07."""
    shutil.copytree(table_folder, tmp_path / "P07")
    monkeypatch.chdir(tmp_path)


def test_the_python_examples_run(beside_a_patient, tmp_path, capsys):
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", PYTHON_PAGE)), {})
    score, *printed = capsys.readouterr().out.splitlines()
    assert score.startswith("<PredictorScore: 2 of 2 test seizures predicted")
    assert printed == ["inconclusive", "1.0 2", "['features', 'channels']", "1", "grouped"]
    assert b"<svg" in (tmp_path / "shap.svg").read_bytes()


def test_scripts_written_against_the_library_of_version_0_2_still_run(beside_a_patient, tmp_path, capsys):
    """The script is that version's published examples. It must never be edited to make this pass."""
    exec((ROOT / "tests" / "library_examples.txt").read_text("utf-8"), {})
    assert capsys.readouterr().out.split() == ["1.0", "inconclusive", "grouped", "1.0"]
    assert b"<svg" in (tmp_path / "shap.svg").read_bytes()


def test_every_import_path_on_the_python_page_exists():
    paths = re.findall(r"`((?:ictalens|pipeline|explanations|analysis)(?:\.\w+)+)", PYTHON_PAGE)
    assert len(paths) > 20
    for path in paths:
        assert resolve_name(path), path


def test_the_python_page_lists_every_test_of_a_conjecture():
    assert [key for key in TESTS if f"| `{key}` |" not in PYTHON_PAGE] == []


def test_every_link_leads_to_a_file():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
