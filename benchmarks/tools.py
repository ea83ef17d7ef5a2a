"""What the benchmarks share: timing, memory, the browser, and fresh inputs."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import edfio
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from pipeline.clock import minutes
from pipeline.recordings.simulator.recipe import Recipe
from pipeline.recordings.simulator.simulation import Simulation
from tests.browser.conftest import FLAGS, logged_in
from tests.builders import command_line, write_seizures
from tests.serving import Server

RATE = 256
"""The sampling rate of the simulated EEG, in Hz."""
_RECORD_COUNT_OFFSET = 236
_RECORD_COUNT_WIDTH = 8
"""The place, in bytes, of the number of data records in an EDF header."""


class Cost(NamedTuple):
    """What a command took: its time, and the peak of its memory."""

    seconds: float
    megabytes: float


def fresh_seed():
    """Print and return the seed that `--seed` gives, or else one from the clock."""
    seed = int(time.time()) % 100_000
    if "--seed" in sys.argv:
        seed = int(sys.argv[sys.argv.index("--seed") + 1])
    print(f"Seed {seed}; {psutil.cpu_count()} cores.")
    return seed


def chosen_parts(parts):
    """Return those of a benchmark's functions that the command line names, or all if it names none."""
    named = [part for part in parts if part.__name__ in sys.argv]
    return named or parts


@contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)


def timed(work, *arguments, repeats=1):
    """Call `work` with the arguments, and return the median of the seconds and the last result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work(*arguments)
        times.append(time.perf_counter() - start)
    return float(np.median(times)), result


def seconds_of(work, *arguments, repeats=1):
    """Call `work` with the arguments, and return the median of the seconds."""
    seconds, _ = timed(work, *arguments, repeats=repeats)
    return seconds


def cpu_seconds(work, *arguments, repeats=5):
    """Return the median CPU time of a call over all its threads, after one call that loads and compiles."""
    work(*arguments)
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return float(np.median(times))


def measured(home, *arguments):
    """Run a command on the data folder `home`, and return its `Cost`, child processes included. Exit if it fails."""
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = psutil.Popen(**command_line(home, *arguments), stdout=subprocess.DEVNULL, stderr=messages)
        peak_bytes = 0
        while process.poll() is None:
            try:
                family = (process, *process.children(recursive=True))
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in family))
            except psutil.Error:
                continue  # A process ended while it was being read.
            time.sleep(0.02)
        seconds = time.perf_counter() - start
        if process.returncode:
            messages.seek(0)
            sys.exit(f"{arguments} failed.\n{messages.read()}")
    return Cost(seconds, peak_bytes / 1e6)


def set_up(home, step):
    """Call `step`, such as "prepare_study()" of `benchmarks.database`, on the database of a data folder."""
    measured(home, "shell", "--no-imports", "-c", f"from benchmarks import database; database.{step}")


@contextmanager
def serving(home):
    """Run the real server, with its workers, on a data folder."""
    server = Server(home).start()
    try:
        yield server
    finally:
        server.kill()


@contextmanager
def browser_page(server):
    """Open a page of Chromium that is logged in as the server's first account."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
        context = browser.new_context(bypass_csp=True, viewport={"width": 1280, "height": 720})
        yield logged_in(context, server)


def wait_for_chart(page):
    page.wait_for_function("document.querySelector('.chart[data-ready]')", polling=10)


def report(what, ours, theirs=None, peer=""):
    """Print our seconds, and a peer's with their ratio to ours if they are given."""
    line = f"{what}: {ours:.3g} s"
    if theirs:
        line += f"; {peer} {theirs:.3g} s: {theirs / ours:.1f}×"
    print(line, flush=True)


def simulated_hours(seed, hours):
    """Return 19 channels at 256 Hz, in µV and keyed by name. The first half is awake, and the second asleep."""
    bedtime = datetime(2001, 1, 1, 23)
    start = bedtime - timedelta(hours=hours / 2)
    recording = Simulation(Recipe(seed=seed, start=start.isoformat())).recordings[0]
    read_channel = recording.read(0, hours * 3600)
    return {name: read_channel(name) for name in recording.rates}


def write_hours(folder, signals, hours, one_file):
    """Write and return a patient's folder that repeats one hour of signals, in one file or in a file an hour."""
    write_seizures(folder, [])
    edf = edfio.Edf(
        [edfio.EdfSignal(samples, RATE, label=channel, physical_dimension="uV") for channel, samples in signals.items()]
    )
    for hour in range(1 if one_file else hours):
        start = datetime(2001, 1, 1) + timedelta(hours=hour)
        edf.recording = edfio.Recording(startdate=start.date())
        edf.starttime = start.time()
        edf.write(folder / f"{hour:03}.edf")
    if one_file:
        _repeat_records(folder / "000.edf", edf.bytes_in_header_record, hours)
    return folder


def _repeat_records(path, header_bytes, hours):
    """Lengthen an EDF file of one hour, whose records last a second, by repeating its data."""
    with path.open("r+b") as file:
        records = file.read()[header_bytes:]
        for _ in range(hours - 1):
            file.write(records)
        file.seek(_RECORD_COUNT_OFFSET)
        file.write(str(hours * 3600).ljust(_RECORD_COUNT_WIDTH).encode())


def typical_patient(seed, seizures=5):
    """Return a simulation of 19 channels at 256 Hz, with about 81 hours before the end of training."""
    return Simulation(Recipe(seed=seed, seizures=seizures, hours_apart=23))


def minutes_since_start(timeline, seizures, rows):
    """Return the times of the first `rows` windows and of the seizures' onsets, as the reference search takes them."""
    window_minutes = (timeline.times[:rows] - timeline.start) / minutes(1)
    onset_minutes = [(seizure.onset - timeline.start) / minutes(1) for seizure in seizures]
    return window_minutes, onset_minutes
