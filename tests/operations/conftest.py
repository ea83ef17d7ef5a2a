import json

from tests.builders import ictalens


def done(home, *arguments):
    """The JSON document of a command that must succeed."""
    result = ictalens(home, *arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def inside(home, name):
    """Call a function of `contents` in this data folder."""
    result = ictalens(home, "shell", "--no-imports", "-c", f"from tests.operations import contents; contents.{name}()")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout or "null")


def shell(home, code):
    """What this code prints in the data folder's shell, where the models are imported already."""
    result = ictalens(home, "shell", "--verbosity", 0, "-c", code)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
