import subprocess
import sys
import time
from pathlib import Path

import psutil

NOTES_ITS_PROCESSES = """\
import os, subprocess, sys
stray = subprocess.Popen(["sleep", "600"], start_new_session=True)
with open("pids", "a") as file:
    print(os.getppid(), os.getpid(), stray.pid, file=file)
"""
ACCIDENTS = {
    "loops": ("while True: print('spam')", "timeout", "still running"),
    "sleeps": ("import time\ndef w(goal): time.sleep(600)", "timeout", "still waiting"),
    "raises": ("def w(goal): return 1 / 0", "crashed", "ZeroDivisionError"),
    "exits": ("sys.exit(0)", "crashed", "SystemExit"),
    "vanishes": ("print('bye', flush=True); os._exit(0)", "crashed", "status 0: bye"),
    "killed": ("os.killpg(0, 9)", "crashed", "died"),
    "reads": ("input()", "crashed", "EOFError"),
    "misspelt": ("def w(goal)", "crashed", "misspelt.py:5"),
}


def noted():
    return [int(pid) for pid in Path("pids").read_text().split()] if Path("pids").exists() else []


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_accident_costs_only_its_own_row_and_leaves_no_process(grade, power):
    for name, (code, _, _) in ACCIDENTS.items():
        Path(f"{name}.py").write_text(NOTES_ITS_PROCESSES + code)
    *rows, sound = grade(
        power, [*(f"{name}.py:w" for name in ACCIDENTS), "classic"], timeout=0.7
    ).results.rows
    for row, (name, (_, status, detail)) in zip(rows, ACCIDENTS.items(), strict=True):
        assert (row.status, row.verdict) == (status, "inconclusive"), name
        assert detail in row.detail or (name == "loops" and "still waiting" in row.detail)
    assert (sound.status, sound.verdict) == ("finished", "same")
    assert len(noted()) == 3 * (len(ACCIDENTS) - 1)
    assert not any(map(alive, noted()))


def test_a_strategy_that_eats_memory_is_stopped(grade, power):
    Path("greedy.py").write_text(
        "import time\nheld = [b'x' * 2**20 for _ in range(300)]\ntime.sleep(600)"
    )
    (row,) = grade(power, "greedy.py:w", memory=150).results.rows
    assert (row.status, row.detail) == ("crashed", "it needed more than 150 MB of memory")


def test_nothing_outlives_a_sweep_that_is_killed(power, folder, monkeypatch):
    Path("stuck.py").write_text(NOTES_ITS_PROCESSES + "import time; time.sleep(600)")
    (folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder / "tmp"))
    with subprocess.Popen([sys.executable, "-m", "lpe", "grade", power, "-s", "stuck.py:w"]) as run:
        try:
            wait_until(noted)
        finally:
            run.kill()
    wait_until(lambda: not any(map(alive, noted())))
    wait_until(lambda: not list((folder / "tmp").iterdir()))


def test_a_file_that_loops_on_import_is_tried_once(grade):
    Path("stuck.py").write_text(NOTES_ITS_PROCESSES + "while True: pass")
    grades = grade("classics", "stuck.py:w", timeout=0.5)
    assert len(noted()) == 3 and list(grades.frame.status) == ["timeout"] * 12
    (line,) = grades.feedback["stuck.py:w"].lines()
    assert line.startswith("every problem (termination): on loading: still")
