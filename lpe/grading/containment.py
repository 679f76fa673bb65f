"""Runs a function in a forked process, under a time limit and a memory cap, and clears up after it.

This contains accidents. It is no sandbox: the function can do whatever the user can.
"""

from __future__ import annotations

import ctypes
import json
import os
import select
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from lpe.errors import LpeError
from lpe.processes import cause_of_death, kill_group

LIFELINE = 0
"""Standard input, which ends when whoever wants the result gives up or dies."""
POLL = 0.02
WEIGH_EVERY = 0.1
WALL_CLOCK = 4
"""The clock only catches a task that sleeps, so it allows for a busy machine."""
TAIL = 2000
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36


class Failure(Exception):
    """`status` is timeout or crashed. Unless it is `lasting`, the cause may lie outside the task:
    in a busy machine, or a module that is missing."""

    def __init__(self, status: str, detail: str, lasting: bool = False) -> None:
        super().__init__(status, detail)
        self.status, self.detail, self.lasting = status, detail, lasting


def contain(task: Callable[[], Any], scratch: Path, seconds: float, megabytes: int) -> Any:
    """The task's value, which must suit JSON. Ends every descendant of the calling process."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)  # Orphans come to this process, so that none escapes.
    reply = Path(tempfile.mkdtemp(dir=scratch)) / "reply.json"
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        _serve(task, reply, writing)
    try:
        status, said = _watch(child, reading, seconds, megabytes)
    finally:
        _end_descendants(child)
        os.close(reading)
        os.close(writing)
    if status or not reply.exists():
        raise Failure("crashed", _ending(status, said))
    answer = json.loads(reply.read_bytes())
    if "error" in answer:
        raise Failure("crashed", answer["error"])
    return answer["value"]


def _ending(status: int, said: bytes) -> str:
    """How a process ended, with the last line that it printed."""
    how = f"exited with status {status}" if status >= 0 else f"died: {cause_of_death(status)}"
    last = said.decode(errors="replace").strip().splitlines()[-1:]
    return ": ".join([f"it {how}", *last])


def _serve(task: Callable[[], Any], reply: Path, output: int) -> NoReturn:
    try:
        os.setsid()
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        sys.dont_write_bytecode = True  # Leave nothing in the user's folders.
        tempfile.tempdir = os.environ["TMPDIR"] = str(reply.parent)
        try:
            answer = {"value": task()}
        except Failure as failure:
            answer = {"error": failure.detail}
        except LpeError as error:
            answer = {"error": str(error)}
        except BaseException as error:
            answer = {"error": traceback.format_exception_only(error)[-1].strip()}
        reply.write_text(json.dumps(answer))
        os._exit(0)
    finally:
        os._exit(1)


def _watch(child: int, output: int, seconds: float, megabytes: int) -> tuple[int, bytes]:
    said = b""
    start = weighed = time.monotonic()
    while True:
        ready = select.select([LIFELINE, output], [], [], POLL)[0]
        if LIFELINE in ready:
            raise SystemExit
        if output in ready:
            said = (said + os.read(output, 1 << 16))[-TAIL:]
        finished, status = os.waitpid(child, os.WNOHANG)
        if finished:
            return os.waitstatus_to_exitcode(status), said
        now = time.monotonic()
        if now - weighed > WEIGH_EVERY:
            weighed = now
            spent, resident = _usage()
            if resident > megabytes << 20:
                raise Failure("crashed", f"it needed more than {megabytes} MB of memory")
            if spent > seconds:
                raise Failure("timeout", f"still running after {seconds:g} s of CPU time", True)
            if now - start > WALL_CLOCK * seconds:
                raise Failure("timeout", f"still waiting after {WALL_CLOCK * seconds:g} s")


def _usage() -> tuple[float, int]:
    """The CPU time and the resident bytes of all descendants. A limit on address space would also
    stop tools that merely reserve much, and macOS has none."""
    import psutil

    spent, resident = 0.0, 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            spent += sum(process.cpu_times()[:4])
            resident += process.memory_info().rss
    return spent, resident


def _end_descendants(leader: int) -> None:
    import psutil

    descendants = psutil.Process().children(recursive=True)
    kill_group(leader)
    while descendants:
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        with suppress(ChildProcessError):
            os.wait()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        descendants = psutil.Process().children(recursive=True)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))
