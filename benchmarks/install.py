"""Install a wheel and a git address outside the checkout, and use the demo: `python -m benchmarks.install PYTHON…`.

Each is a base install into a new environment, at whatever versions pip chooses. The git address gives the last commit.
"""

import os
import re
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from benchmarks.tools import report, timed
from tests.builders import ROOT
from tests.serving import Server, Visitor


def programs_of(environment):
    """Return the folder in which a virtual environment keeps its programs."""
    return environment / ("Scripts" if os.name == "nt" else "bin")


def install(python, source, folder):
    """Install `source` into a new virtual environment, and return the path of its `ictalens` command."""
    subprocess.run([python, "-m", "venv", folder], check=True)
    programs = programs_of(folder)
    subprocess.run([programs / "python", "-m", "pip", "install", "-q", source], check=True)
    return programs / "ictalens"


def use(server):
    """Start the demo, and fetch its main pages with their static files and figures."""
    user = Visitor(server.start())
    try:
        for path in ("", "runs/1/", "studies/1/conjectures/1/", "studies/1/report.docx", "admin/"):
            page = user.get(path)
            page.raise_for_status()
            for file in re.findall(r'"/(static/[^"]+|runs/[^"]+\.svg)"', page.text):
                user.get(file).raise_for_status()
    finally:
        server.kill()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", name], cwd=ROOT, check=True)
        sources = {"wheel": str(next(Path(name).glob("*.whl"))), "git": f"git+{ROOT.resolve().as_uri()}"}
        for python, kind in product(sys.argv[1:] or [sys.executable], sources):
            with tempfile.TemporaryDirectory() as folder:
                seconds, program = timed(install, python, sources[kind], Path(folder, "venv"))
                server = Server(Path(folder, "home"), "demo", program=program, PYTHONPATH="")
                report(
                    f"{python}, {kind}: installed in {seconds:.0f} s; the demo built and browsed", timed(use, server)[0]
                )
