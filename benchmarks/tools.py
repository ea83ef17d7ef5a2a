"""Timing, memory and fresh inputs."""

import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import datetime, timedelta

import edfio
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.simulation import Simulation
from tests.browser.conftest import FLAGS, logged_in
from tests.builders import command_line, write_seizures


def fresh_seed():
    seed = int(sys.argv[sys.argv.index("--seed") + 1]) if "--seed" in sys.argv else int(time.time()) % 100_000
    print(f"Seed {seed}; {psutil.cpu_count()} cores.")
    return seed


def timed(work, *arguments, repeats=1):
    """The median seconds, and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - start)
    return float(np.median(times)), result


def measured(home, *arguments):
    """The seconds and the peak MB of a command, with its child processes."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(**command_line(home, *arguments), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        except psutil.Error:
            continue
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{arguments} failed.")
    return time.perf_counter() - start, peak / 1e6


@contextmanager
def browser_page(server):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        yield logged_in(browser.new_context(bypass_csp=True, viewport={"width": 1280, "height": 720}), server)


def report(what, ours, theirs=None, peer=""):
    against = f"; {peer} {theirs:.3g} s: {theirs / ours:.1f}×" if theirs else ""
    print(f"{what}: {ours:.3g} s{against}", flush=True)


def simulated_hours(seed, hours):
    """19 channels at 256 Hz, in µV, half awake and half asleep."""
    start = datetime(2001, 1, 1, 23) - timedelta(hours=hours / 2)
    recording = Simulation(Recipe(seed=seed, start=start.isoformat())).recordings[0]
    block = recording.read(0, hours * 3600)
    return {name: block(name) for name in recording.rates}


def write_hours(folder, signals, hours, one_file):
    """A patient folder that repeats one hour of signals."""
    write_seizures(folder, [])
    edf = edfio.Edf([edfio.EdfSignal(x, 256, label=c, physical_dimension="uV") for c, x in signals.items()])
    for hour in range(1 if one_file else hours):
        start = datetime(2001, 1, 1) + timedelta(hours=hour)
        edf.recording, edf.starttime = edfio.Recording(startdate=start.date()), start.time()
        edf.write(folder / f"{hour:03}.edf")
    if one_file:
        with (folder / "000.edf").open("r+b") as file:
            records = file.read()[edf.bytes_in_header_record :]
            file.writelines(records for _ in range(hours - 1))
            file.seek(236)
            file.write(str(hours * 3600).ljust(8).encode())
    return folder


def typical_patient(seed, seizures=5):
    """19 channels at 256 Hz, with about 81 hours before the end of training."""
    return Simulation(Recipe(seed=seed, seizures=seizures, hours_apart=23))
