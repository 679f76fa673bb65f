"""The parent's end of a worker: requests, deadlines and killing. `server.py` is the other end."""

from __future__ import annotations

import json
import math
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from lpe.errors import LpeError
from lpe.processes import cause_of_death, kill_group

PATIENCE = 120.0
"""Seconds of wall-clock time for a step that runs no user's code."""
GRACE = 1.0
"""Seconds that an interrupted query gets to stop by itself."""
MAX_OUTPUT = 4 << 20
MAX_IDLE = 4


class SwiError(LpeError):
    """SWI-Prolog is missing, or cannot do what it was asked."""


class WorkerLost(SwiError):
    """Something else killed the worker."""


class Ended(SwiError):
    """The top process ended before it replied: `how` is limit, halted, crashed or interrupted."""

    def __init__(self, how: str, detail: str) -> None:
        super().__init__(detail)
        self.how = how
        self.detail = detail


class Worker:
    """A stack of SWI-Prolog processes, of which the top one answers. Use it from one thread."""

    def __init__(self) -> None:
        if not hasattr(os, "fork"):
            raise SwiError("running programs needs Linux or macOS; on Windows, use WSL")
        self._stack: list[int] = []
        self._unread = bytearray()
        self._started = False
        self._interrupted_at = math.inf
        with ExitStack() as held:
            self.scratch = tempfile.mkdtemp(prefix="lpe-")
            held.callback(shutil.rmtree, self.scratch, ignore_errors=True)
            self.outputs = [held.enter_context(tempfile.TemporaryFile(buffering=0)) for _ in "12"]
            their_requests, self._requests = _pipe(held)
            self._replies, their_replies = _pipe(held)
            theirs = their_requests.fileno(), their_replies.fileno()
            server = Path(__file__).with_name("server.py")
            self._process = subprocess.Popen(
                [sys.executable, "-P", server, *map(str, (*theirs, os.getpid())), self.scratch],
                stdin=subprocess.DEVNULL,
                stdout=self.outputs[0],
                stderr=self.outputs[1],
                pass_fds=theirs,
                start_new_session=True,
            )
            their_requests.close()
            their_replies.close()
            self._selector = held.enter_context(selectors.PollSelector())
            self._selector.register(self._replies, selectors.EVENT_READ)
            self.close = weakref.finalize(self, _end, self._process, os.getpid(), held.pop_all())

    @property
    def depth(self) -> int:
        return len(self._stack)

    @property
    def alive(self) -> bool:
        return self.close.alive and self._process.poll() is None

    def call(
        self,
        name: str,
        *arguments: object,
        seconds: float | None = PATIENCE,
        interruptible: bool = False,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Any:
        """Calls `name(Arguments..., Reply)` of driver.pl, for at most `seconds` of CPU time.

        Ctrl-C ends the worker, or, if the call is `interruptible`, is passed on to it.
        `meanwhile` is called ten times a second until the reply comes.
        """
        # The wall clock only catches a program that sleeps, so it allows for a busy machine.
        patience = math.inf if seconds is None else 3 * seconds + 3
        try:
            self._send(name, arguments, seconds)
            while True:
                try:
                    return self._receive(patience, meanwhile)
                except KeyboardInterrupt:
                    if not interruptible:
                        raise
                    self.interrupt()
        except KeyboardInterrupt:
            self.close()
            raise

    def _send(self, name: str, arguments: tuple[object, ...], seconds: float | None) -> None:
        if not self._started:
            self._started = True
            self._receive(PATIENCE)
        self._interrupted_at = math.inf
        data = json.dumps([self.depth, seconds or 0, name, *arguments]).encode() + b"\n"
        try:
            while data:
                data = data[self._requests.write(data) :]
        except (BrokenPipeError, ValueError):
            raise self._lost() from None

    def _receive(self, patience: float, meanwhile: Callable[[], None] = lambda: None) -> Any:
        deadline = time.monotonic() + patience
        killed = None
        while (reply := self._next_reply()) is None:
            meanwhile()
            now = time.monotonic()
            if self._process.poll() is not None or (now > deadline and not self._stack):
                raise self._lost()
            if now > self._interrupted_at + GRACE:
                killed = Ended("interrupted", "an interrupt")
            elif now > deadline:
                killed = Ended("limit", "the time limit, by the wall clock")
            if killed:
                self.pop(self.depth - 1)
                raise killed
        if "status" in reply:
            self._note_end(reply)
            raise _ending(reply["status"])
        return reply["value"]

    def interrupt(self) -> None:
        """Asks the top process to stop its query. It is killed if it does not."""
        self._interrupted_at = min(self._interrupted_at, time.monotonic())
        self._signal_top(signal.SIGINT)

    def push(self) -> None:
        self._stack.append(self.call("fork"))

    def pop(self, depth: int) -> None:
        """Ends the processes above `depth`."""
        try:
            while self.depth > depth:
                self._signal_top(signal.SIGKILL)
                while "status" not in (reply := self._next_reply() or {}):
                    if self._process.poll() is not None:
                        raise self._lost()
                self._note_end(reply)
        except KeyboardInterrupt:
            self.close()
            raise

    def take_output(self) -> tuple[bytes, bytes]:
        """What was written to standard output and standard error since the last time."""
        if not self.close.alive:
            return b"", b""
        output, errors = (os.pread(file.fileno(), _size(file), 0) for file in self.outputs)
        if output or errors:
            for file in self.outputs:
                file.truncate(0)
                file.seek(0)  # The worker shares this offset.
        return output, errors

    def _note_end(self, reply: dict[str, Any]) -> None:
        if reply["depth"] != self.depth - 1:  # A process below the top one was killed.
            raise self._lost()
        self._stack.pop()

    def _signal_top(self, number: int) -> None:
        for process in self._stack[-1:]:
            with suppress(ProcessLookupError):
                os.kill(process, number)

    def _next_reply(self) -> dict[str, Any] | None:
        """The next reply, or None if there is none for a tenth of a second."""
        searched = 0
        while True:
            end = self._unread.find(b"\n", searched)
            if end >= 0:
                line, searched = self._unread[:end], 0
                del self._unread[: end + 1]
                with suppress(ValueError):  # A killed process may leave half a line.
                    return dict(json.loads(line)) if line else self._next_reply()
            elif not self._selector.select(0.1):
                return None
            elif data := self._replies.read(1 << 16):
                searched = len(self._unread)
                self._unread += data
            else:
                raise self._lost()

    def _lost(self) -> SwiError:
        said = self.take_output()[1].decode(errors="replace").strip()
        self.close()
        if self._stack or not said:
            return WorkerLost("the SWI-Prolog process was killed")
        return SwiError(
            "cannot start SWI-Prolog, which is needed to run programs. Install version 9 or later"
            " (apt install swi-prolog-nox, brew install swi-prolog, or conda install -c"
            f" conda-forge swi-prolog) and put swipl on PATH. The cause: {said.splitlines()[0]}"
        )


def _pipe(held: ExitStack) -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return (
        held.enter_context(os.fdopen(reading, "rb", 0)),
        held.enter_context(os.fdopen(writing, "wb", 0)),
    )


def _size(file: IO[bytes]) -> int:
    return min(os.fstat(file.fileno()).st_size, MAX_OUTPUT)


def _ending(status: int) -> Ended:
    if status >= 0:
        return Ended("halted", f"halt({status})")
    if status == -signal.SIGPROF:
        return Ended("limit", "the time limit")
    if status == -signal.SIGXFSZ:
        return Ended("limit", "the limit on output")
    return Ended("crashed", cause_of_death(status))


def _end(process: subprocess.Popen[bytes], owner: int, held: ExitStack) -> None:
    if os.getpid() == owner:  # A forked child must leave its parent's workers alone.
        kill_group(process.pid)
        process.wait()
        held.close()


_idle: list[Worker] = []
if hasattr(os, "fork"):
    os.register_at_fork(after_in_child=_idle.clear)


@contextmanager
def borrowed_worker() -> Iterator[Worker]:
    """A worker with nothing loaded. Starting one takes 20 times as long as a fork: it is kept."""
    try:
        worker = _idle.pop()
    except IndexError:
        worker = Worker()
    if not worker.alive:
        worker.close()
        worker = Worker()
    try:
        yield worker
    except BaseException:
        worker.close()
        raise
    if worker.alive and len(_idle) < MAX_IDLE:
        worker.pop(0)
        _idle.append(worker)
    else:
        worker.close()
