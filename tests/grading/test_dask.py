import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from distributed import LocalCluster

from lpe.grading.entrants import find_entrants
from lpe.grading.problems import find_problems
from lpe.grading.rows import SweepSettings
from lpe.grading.sweep import sweep

STALLS_ONCE = """\
import os, time
if not os.path.exists({marker!r}):
    with open({marker!r}, "w") as file:
        print(os.getpid(), file=file)
    time.sleep(600)

def w(goal):
    return goal.repeats > 2
"""


@pytest.fixture
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as started:
        yield started


def test_a_sweep_needs_no_shared_disk_and_survives_a_killed_worker(cluster, power, folder):
    marker = folder / "stalled"
    Path("mine.py").write_text(STALLS_ONCE.format(marker=str(marker)))
    problems, _ = find_problems([power])
    entrants = find_entrants(["classic", "mine.py:w", lambda goal: goal.repeats > 1])
    for name in "mine.py", "power.pl", "power.bm":
        Path(name).unlink()
    given = problems, entrants, SweepSettings(generated=0, timed=False)

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(
            sweep, *given, scheduler=cluster.scheduler_address, counterexamples=False
        )
        while not (running.done() or (marker.exists() and marker.read_text())):
            time.sleep(0.05)
        stalled = psutil.Process(int(marker.read_text()))
        worker = stalled.parent().ppid()
        assert worker in [nanny.pid for nanny in cluster.workers.values()]
        os.kill(worker, signal.SIGKILL)
        there = running.result()

    stalled.wait(60)
    here = sweep(*given, jobs=2, counterexamples=False)
    assert [(row.status, row.verdict) for row in there.rows] == [("finished", "same")] * 3
    assert there.standings == here.standings
