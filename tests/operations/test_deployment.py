import json
import os
import shutil
import subprocess
import sys
import zipfile

import requests

from tests.builders import ROOT, command_line
from tests.serving import Server

URL = "https://eeg.example.org"
WITHOUT_EXTRAS = """
import sys
from importlib.machinery import PathFinder

class Absent(PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        extras = "tensorflow keras torch transformers av distributed dice_ml lightgbm catboost umap imblearn psycopg"
        return None if name in extras.split() else super().find_spec(name, path, target)

sys.meta_path[sys.meta_path.index(PathFinder)] = Absent
from studyapp import cli
assert "unpacked" in cli.__file__
cli.main()
"""


def test_behind_a_proxy(tmp_path):
    (home := tmp_path / "home").mkdir(mode=0o755)
    line = command_line(home, "check", "--deploy", "--fail-level", "DEBUG")
    line["env"]["ICTALENS_URL"] = URL
    assert "no issues (0 silenced)" in subprocess.run(**line, capture_output=True, check=True).stdout
    server, session = Server(home, ICTALENS_URL=URL).start(), requests.Session()
    session.trust_env = False
    proxied = {"Host": "eeg.example.org", "X-Forwarded-Proto": "https", "Origin": URL}

    def log_in(password, address):
        headers = proxied | {"X-Forwarded-For": address, "Cookie": f"ictalens_csrf={'a' * 32}", "X-CSRFToken": "a" * 32}
        return session.post(
            f"{server.address}login/",
            {"username": "admin", "password": password},
            headers=headers,
            allow_redirects=False,
        )

    try:
        assert session.get(server.address, allow_redirects=False).headers["Location"] == f"{URL}/"
        assert session.get(server.address, headers=proxied | {"Host": "other.example.org"}).status_code == 400
        # What the client put before the proxy's own entry does not count.
        assert [log_in("guess", f"192.0.2.{n}, 198.51.100.1").status_code for n in range(11)][-2:] == [200, 429]
        answer = log_in(server.info["password"], "198.51.100.2")
        assert all(cookie.secure for cookie in answer.cookies) and len(answer.cookies) == 2
        assert answer.status_code == 302
        assert "max-age" in answer.headers["Strict-Transport-Security"]
    finally:
        server.kill()
    assert os.name != "posix" or home.stat().st_mode & 0o077 == 0


def test_the_wheel_has_every_file_and_runs_the_demo_without_extras(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
        capture_output=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(unpacked := tmp_path / "unpacked")
        packed = set(wheel.namelist())
    ours = [
        path
        for name in ("studyapp", "fixtures")
        for path in (ROOT / name).rglob("*.*")
        if "__pycache__" not in path.parts
    ]
    assert {path.relative_to(ROOT).as_posix() for path in ours} <= packed
    # Opening a text file without naming its encoding works here, and goes wrong on Windows.
    strict = ["-X", "warn_default_encoding", "-W", "always::EncodingWarning"]
    environment = {key: value for key, value in os.environ.items() if key != "DATABASE_URL"}
    environment |= {"PYTHONPATH": str(unpacked), "ICTALENS_HOME": str(tmp_path / "home")}

    def run(*arguments):
        line = [sys.executable, "-P", *strict, "-c", WITHOUT_EXTRAS, *arguments]
        return subprocess.run(line, cwd=tmp_path, env=environment, capture_output=True, text=True)

    demo = run("demo", "--no-serve", "--json")
    assert (demo.returncode, "unpacked" in demo.stderr) == (0, False), demo.stderr
    assert json.loads(demo.stdout)["study"].startswith("Demo study")
    assert 'pip install ".[cnn]"' in run("train", "sim-muscle", "--model", "cnn").stderr
    shutil.rmtree(tmp_path / "home")
