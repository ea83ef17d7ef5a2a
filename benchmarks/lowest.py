"""Test with the lowest versions that pyproject.toml allows: `python -m benchmarks.lowest FOLDER [PYTEST ARGUMENT…]`.

FOLDER becomes a virtual environment, and is reused if it is one already. Every direct dependency and extra is installed
at exactly its lower bound, so pip fails if two bounds contradict each other. The test tools keep the versions in
constraints.txt.
"""

import subprocess
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from benchmarks.install import programs_of
from tests.builders import ROOT

TOOL_EXTRAS = ("test", "lint", "bench")


def lower_bounds(project):
    """Return a pin at the lower bound of each package that the project or one of its extras needs on this platform."""
    lines = list(project["dependencies"])
    for extra, requirements in project["optional-dependencies"].items():
        if extra not in TOOL_EXTRAS:
            lines += requirements
    pins = []
    for requirement in map(Requirement, lines):
        if requirement.marker and not requirement.marker.evaluate():
            continue
        pins += [f"{requirement.name}=={bound.version}" for bound in requirement.specifier if bound.operator == ">="]
    return pins


def pinned_tools(project):
    """Return the lines of constraints.txt that pin the test tools."""
    tools = {canonicalize_name(Requirement(line).name) for line in project["optional-dependencies"]["test"]}
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    return [line for line in lines if canonicalize_name(line.partition("==")[0]) in tools]


def install_lowest(folder):
    """Install the checkout with its lowest dependencies into a virtual environment, and return its Python."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    pins = folder / "lowest.txt"
    pins.write_text("\n".join(lower_bounds(project) + pinned_tools(project)), "utf-8")
    python = programs_of(folder) / "python"
    subprocess.run([python, "-m", "pip", "install", "--no-compile", "-c", pins, "-e", ".[test]"], cwd=ROOT, check=True)
    return python


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    lowest_python = install_lowest(Path(sys.argv[1]).resolve())
    sys.exit(subprocess.run([lowest_python, "-m", "pytest", *sys.argv[2:]], cwd=ROOT).returncode)
