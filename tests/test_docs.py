import re
import shutil

from tests.builders import ROOT


def test_the_python_examples_run(table_folder, tmp_path, monkeypatch, capsys):
    shutil.copytree(table_folder, tmp_path / "P07")
    monkeypatch.chdir(tmp_path)
    exec("\n".join(re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text("utf-8"))), {})
    assert capsys.readouterr().out.split() == ["1.0", "inconclusive", "grouped", "1.0"]
    assert b"<svg" in (tmp_path / "shap.svg").read_bytes()


def test_every_link_leads_to_a_file():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
