"""The web server and its workers."""

import gc
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from importlib import import_module

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from threadpoolctl import threadpool_limits
from waitress.server import BaseWSGIServer

from pipeline.errors import InputError
from studyapp import home
from studyapp.core import locks
from studyapp.core.request_bodies import MAX_ANONYMOUS_BYTES, CheckingChannel
from studyapp.core.workers import Supervisor

HOST = "127.0.0.1"
THREADS = 8
_MODULES_FOR_PAGES = (
    "analysis.chance.cohort",
    "explanations.overview.time_plot",
    "explanations.features.shap",
    "explanations.moments.lime",
    "pipeline.raw",
)


def serve(port: int, announce: Callable[[str], None]) -> None:
    """Serve on loopback until interrupted.

    Args:
        port: The port to listen on, or 0 for any free one.
        announce: Called with the server's address once it answers.
    """
    with locks.sole_server(settings.HOME):
        home.tidy(settings.HOME)
        tempfile.tempdir = str(settings.HOME / home.TEMPORARY)  # Uploads pass through it, with their headers' names.
        uploads = import_module("studyapp.runs.uploads")  # By name, since the other apps import this one.
        uploads.tidy()
        server = _listen(port)
        supervisors = [Supervisor(queue, after_recovery=uploads.finish_ended) for queue in settings.JOB_QUEUES]
        for supervisor in supervisors:
            supervisor.start()
        sys.setswitchinterval(0.001)  # SQLite lets go of the GIL for each row, and would wait 5 ms to get it back.
        threading.Thread(target=_warm_up, daemon=True).start()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        announce(f"http://{HOST}:{server.effective_port}/")
        try:
            server.run()
        finally:
            for supervisor in supervisors:
                supervisor.stopping.set()
            for supervisor in supervisors:
                supervisor.join(5)


def _listen(port: int) -> BaseWSGIServer:
    proxy = {}
    if settings.PUBLIC_URL:
        proxy = {"trusted_proxy": HOST, "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"}}
    try:
        server = waitress.create_server(
            get_wsgi_application(),
            host=HOST,
            port=port,
            threads=THREADS,
            connection_limit=400,
            max_request_body_size=settings.MAX_UPLOAD_BYTES,
            inbuf_overflow=2 * MAX_ANONYMOUS_BYTES,  # What a stranger sends then never reaches the disk.
            **proxy,
        )
    except (OSError, OverflowError, ValueError) as error:
        raise InputError(f"Cannot listen on port {port} ({error}). Choose another with --port.") from None
    server.channel_class = CheckingChannel
    return server


def _warm_up() -> None:
    """Import what pages need while the first user is still logging in."""
    for module in _MODULES_FOR_PAGES:
        import_module(module)
    threadpool_limits(1)  # Requests have threads of their own, and idle BLAS threads spin.
    gc.freeze()  # What is loaded by now stays, so the collector need not go through it.
