"""The real server in a process of its own, and a plain HTTP visitor of it."""

import json
import subprocess
import time

import psutil
import pytest
import requests

from tests.builders import command_line

OWN_PASSWORD = "chosen at the first login"


class Server:
    """The real `serve` or `demo` command, with its workers: of this checkout, or of an installed `program`."""

    def __init__(self, home, command="serve", program=None, **environment):
        self.home = home
        self.command = command
        self.program = program
        self.environment = environment
        self.port = 0

    def start(self):
        line = command_line(self.home, self.command, "--port", self.port, "--json")
        line["env"] |= self.environment
        if self.program:
            line["args"][:2] = [self.program]
        self.process = subprocess.Popen(**line, stdout=subprocess.PIPE)
        printed = ""
        while not printed.endswith("}\n"):
            printed += self.process.stdout.readline() or pytest.fail("The server stopped before it was ready.")
        self.info = json.loads(printed)
        self.address = self.info["address"]
        self.port = self.address.rstrip("/").rpartition(":")[2]
        return self

    def credentials(self):
        """The username and password of the account that was announced. A generated password is replaced first."""
        if self.info["password"] is None:
            return {"username": self.info["username"], "password": OWN_PASSWORD}
        announced = {key: self.info[key] for key in ("username", "password")}
        visitor = Visitor(self, **announced)
        if visitor.get("studies/", allow_redirects=False).status_code == 200:
            return announced
        new = {"old_password": announced["password"], "new_password1": OWN_PASSWORD, "new_password2": OWN_PASSWORD}
        answer = visitor.post("password/", new)
        assert answer.status_code == 302, answer.text
        self.info["password"] = None
        return self.credentials()

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def kill(self):
        self.process.kill()
        self.process.communicate(timeout=30)  # Returns only once the workers have let go of the pipe too.


class Visitor:
    """Logged in, by default as the first account."""

    def __init__(self, server, **credentials):
        self.server = server
        self.session = requests.Session()
        self.session.trust_env = False
        self.get("login/")
        answer = self.post("login/", credentials or server.credentials())
        assert answer.status_code == 302, answer.text

    def get(self, path, **options):
        return self.session.get(self.server.address + path, timeout=120, **options)

    def post(self, path, values=None, files=None):
        headers = {"X-CSRFToken": self.session.cookies["ictalens_csrf"], "Accept": "application/json"}
        options = {"files": files, "headers": headers, "allow_redirects": False, "timeout": 120}
        return self.session.post(self.server.address + path, values, **options)

    def wait_for(self, path, *words):
        """The page, once it has one of these."""
        return until(lambda: any(word in (page := self.get(path).text) for word in words) and page, f"{path}: {words}")


def until(found, what="", seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, f"Still waiting for {what}"
        time.sleep(0.02)
    return result
