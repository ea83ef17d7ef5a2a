"""The manual's commands, on small stand-ins for the files that they name."""

import re
import shlex
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
from django.core.management import get_commands, load_command_class

from studyapp.segments import actions
from tests.builders import ROOT, noise, output_patient, segment_table, write_edf

PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}
OURS = {name: app for name, app in get_commands().items() if app.startswith("studyapp.")}
RUN_ELSEWHERE = ("download", "backup", "restore")
"""These need a server or a process of their own, which their own tests give them."""


def parser(name):
    return load_command_class(OURS[name], name).create_parser("ictalens", name)


def test_every_command_line_runs(command, table_folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(table_folder, "P07")
    write_edf(tmp_path / "night1.edf", {"C3": noise(10)})
    output_patient(tmp_path / "cohort" / "A")
    (tmp_path / "cohort" / "patients.csv").write_text("patient,sop_minutes\nA,30\n")
    segment_table(tmp_path / "table.csv")
    beed = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 16)), columns=[f"X{n + 1}" for n in range(16)])
    beed.assign(y=np.arange(80) // 20).to_csv("BEED_Data.csv", index=False)
    with zipfile.ZipFile("bonn.zip", "w") as archive:
        for number, letter in enumerate("ZZZSSS"):
            archive.writestr(f"{letter}00{number}.txt", "\n".join(map(str, noise(16, number))))
    classify = actions.classify  # Each model has its own test, so a quick one stands in once the settings are checked.
    quick = {"model": "knn", "selection": "none", "holdout": True, "explain": False}
    monkeypatch.setattr(
        actions, "classify", lambda data, settings, progress: classify(data, replace(settings, **quick))
    )
    blocks = [block for _, text in sorted(PAGES.items()) for block in re.findall(r"(?s)```sh\n(.*?)```", text)]
    lines = [shlex.split(line, comments=True)[1:] for block in blocks for line in block.splitlines()]
    for name, *arguments in lines:
        assert parser(name).parse_args(arguments) if name in RUN_ELSEWHERE else command(name, *arguments)
    assert len(lines) > 15


def test_every_command_is_listed_and_every_option_exists():
    assert [name for name in OURS if f"`{name}" not in PAGES["commands.md"]] == []
    of_other_tools = {"--deploy", "--help", "--reformat", "--write"}
    known = of_other_tools | {flag for name in OURS for flag in re.findall(r"--[a-z-]+", parser(name).format_help())}
    assert {flag for text in PAGES.values() for flag in re.findall(r"(?<![|-])--[a-z][a-z-]*", text)} - known == set()
