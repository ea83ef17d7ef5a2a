"""The program that does one queue's jobs. The server starts it, with the name of the queue as its argument."""

import os
import sys
import threading
from importlib import import_module

import django
from django.core.management import call_command

_MODULES_FOR_QUICK_JOBS = (
    "pipeline.predictors.logistic",
    "analysis.conjectures.claims.muscle",
    "studyapp.runs.training",
)


def _exit_with_server() -> None:
    os.read(0, 1)  # This returns when the server's end of the pipe closes, however the server ended.
    os._exit(0)


def _work(queue: str) -> None:
    if queue == "slow" and hasattr(os, "nice"):
        os.nice(10)
    threading.Thread(target=_exit_with_server, daemon=True).start()
    django.setup()
    if queue == "quick":
        for module in _MODULES_FOR_QUICK_JOBS:
            import_module(module)  # The first quick job then need not wait for them.
    call_command("db_worker", queue_name=queue, interval=0.25, startup_delay=False, verbosity=0, skip_checks=True)


if __name__ == "__main__":
    _work(sys.argv[1])
