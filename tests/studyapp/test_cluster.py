"""Training on a Dask cluster of two worker processes on loopback."""

import os
import threading
import time

import pytest
from django.core.management import CommandError

from tests.builders import feature_frame, table_patient


def test_patients_train_on_a_cluster_that_loses_a_worker(command, tmp_path):
    from distributed import LocalCluster

    for seed in range(4):
        command("import_patient", table_patient(tmp_path / f"p{seed}", feature_frame(seed)))
    killed = []

    def kill_a_busy_worker():
        while not killed and cluster.status.name == "running":
            for address, state in list(cluster.scheduler.workers.items()):
                if state.processing and not killed:
                    killed.append(next(w.pid for w in cluster.workers.values() if w.worker_address == address))
                    os.kill(killed[0], 9)
            time.sleep(0.05)

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "local_directory": str(tmp_path / "dask")}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        address = cluster.scheduler_address
        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        remote = command("train", "--all", "--scheduler", address)["runs"]
    assert len(killed) == 1
    local = command("train", "--all", "--seed", 1)["runs"]  # The seed only makes it a new run.
    assert [(r["patient"], r["features"], r["p_value"]) for r in remote] == [
        (r["patient"], r["features"], r["p_value"]) for r in local
    ]
    with pytest.MonkeyPatch.context() as patched, pytest.raises(CommandError, match="No Dask scheduler answers"):
        patched.setattr("pipeline.cluster.CONNECT_SECONDS", 1)
        command("train", "p0", "--seed", 2, "--scheduler", address)
