"""One worker process for each queue, kept alive beside the web server."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from django.db import Error, connection

from studyapp.core import jobs, worker_process
from studyapp.core.models import Job

CANCEL_GRACE_SECONDS = 3
_PRIORITY = {"slow": getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)}
"""Pages come before training. This is Windows' way, and `os.nice` is the others'."""
logger = logging.getLogger(__name__)


class Supervisor(threading.Thread):
    """A thread that restarts a queue's worker when it dies, and kills it if a cancelled job does not stop.

    Args:
        queue: The name of the queue.
        after_recovery: Called with that name while the queue has no worker, to clear up after its interrupted jobs.
    """

    def __init__(self, queue: str, after_recovery: Callable[[str], None]) -> None:
        super().__init__(daemon=True)
        self.queue = queue
        self.after_recovery = after_recovery
        self.stopping = threading.Event()

    def run(self) -> None:
        while not self.stopping.is_set():
            try:
                self._recover()
                with self._start_worker() as worker:
                    self._watch(worker)
            except Error:
                connection.close()
                logger.exception("The %s queue cannot reach the database", self.queue)
            self.stopping.wait(1)

    def _recover(self) -> None:
        jobs.recover(self.queue)
        try:
            self.after_recovery(self.queue)
        except OSError:  # A file that cannot be deleted must not leave the queue without a worker.
            logger.exception("The files of the %s queue's interrupted jobs could not be cleared up", self.queue)

    def _start_worker(self) -> subprocess.Popen[bytes]:
        # -P keeps the current folder, which may have its own `analysis`, off the import path.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", worker_process.__name__, self.queue],
            stdin=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            creationflags=_PRIORITY.get(self.queue, 0),
        )

    def _watch(self, worker: subprocess.Popen[bytes]) -> None:
        cancelling = Job.objects.filter(queue=self.queue, state=Job.State.CANCELLING)
        deadline = time.monotonic() + CANCEL_GRACE_SECONDS
        while worker.poll() is None and not self.stopping.wait(0.5):
            if not cancelling.exists():
                deadline = time.monotonic() + CANCEL_GRACE_SECONDS
            elif time.monotonic() > deadline:
                worker.kill()
