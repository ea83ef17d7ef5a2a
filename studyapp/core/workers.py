"""One worker process for each queue, kept alive beside the web server."""

import logging
import os
import subprocess
import sys
import threading
import time
from importlib import import_module

import django

CANCEL_GRACE_SECONDS = 3
_PRIORITY = {"slow": getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)}
"""Pages come before training. This is Windows' way, and `os.nice` is the others'."""
logger = logging.getLogger(__name__)


class Supervisor(threading.Thread):
    """Restarts a queue's worker when it dies, and kills it if a cancelled job does not stop."""

    def __init__(self, queue: str) -> None:
        super().__init__(daemon=True)
        self.queue = queue
        self.stopping = threading.Event()

    def run(self) -> None:
        from django.db import Error, connection

        from studyapp.core import jobs

        while not self.stopping.is_set():
            try:
                jobs.recover(self.queue)
                # -P keeps the current folder, which may have its own `analysis`, off the import path.
                command = [sys.executable, "-P", "-m", __name__, self.queue]
                environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
                with subprocess.Popen(
                    command, stdin=subprocess.PIPE, env=environment, creationflags=_PRIORITY.get(self.queue, 0)
                ) as worker:
                    self._watch(worker)
            except Error:
                connection.close()
                logger.exception("The %s queue cannot reach the database", self.queue)
            self.stopping.wait(1)

    def _watch(self, worker: subprocess.Popen[bytes]) -> None:
        from studyapp.core.models import Job

        calm = time.monotonic()
        while worker.poll() is None and not self.stopping.wait(0.5):
            if not Job.objects.filter(queue=self.queue, state=Job.State.CANCELLING).exists():
                calm = time.monotonic()
            elif time.monotonic() - calm > CANCEL_GRACE_SECONDS:
                worker.kill()


def _exit_with_server() -> None:
    os.read(0, 1)  # Returns when the server's end of the pipe closes, however the server ended.
    os._exit(0)


def _work(queue: str) -> None:
    from django.core.management import call_command

    if queue == "slow" and hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    django.setup()
    if queue == "quick":
        for module in ("pipeline.predictors.logistic", "analysis.conjectures.claims.muscle", "studyapp.runs.training"):
            import_module(module)  # So that the first quick job does not wait for them.
    call_command("db_worker", queue_name=queue, interval=0.25, startup_delay=False, verbosity=0, skip_checks=True)


if __name__ == "__main__":
    _work(sys.argv[1])
