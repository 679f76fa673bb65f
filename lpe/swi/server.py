"""The worker process: SWI-Prolog, through pyswip, behind two pipes of JSON lines.

It is run as a script and imports nothing of lpe. The processes of one worker form a stack. The
bottom one never runs a user's code. `fork` puts a copy on top, which takes over the pipes until it
ends, for whatever reason; the one below then reports that. So a state is restored by ending a
process, and a `halt` or a crash costs one fork.
"""

from __future__ import annotations

import json
import os
import resource
import shutil
import signal
import sys
from ast import literal_eval
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

C_STACK = 120 << 20  # SWI-Prolog recurses in C to read and write. Linux leaves room for 128 MB.
FILE_SIZE = 1 << 30
PL_BOOL, FF_FORCE = 17, 0x8000  # Of SWI-Prolog.h.
ABORTS = ("Returned: '$aborted'.", "Returned: 'unwind(abort)'.")
"""How pyswip reports `abort/0`, which no `catch/3` can stop."""
ESCAPES = {code: f"\\x{code:x}\\" for code in (*range(32), ord("'"), ord("\\"), 127)}


def prolog_text(value: object) -> str:
    """A JSON value as a term. Text becomes a quoted atom, so it can never be taken for code."""
    if isinstance(value, list):
        return f"[{','.join(map(prolog_text, value))}]"
    return f"'{value.translate(ESCAPES)}'" if isinstance(value, str) else json.dumps(value)


def set_limit(kind: int, wanted: int) -> None:
    hard = resource.getrlimit(kind)[1]
    with suppress(ValueError):  # macOS does not let a running process grow its stack.
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (limit, hard))


def allow_signals() -> None:
    """pyswip turns them off. Then no alarm or thread can end a wait, such as `sleep/1`."""
    from pyswip.core import _lib

    _lib.PL_set_prolog_flag(b"signals", PL_BOOL | FF_FORCE, True)


class Server:
    def __init__(self, requests: int, replies: int, parent: int, scratch: str) -> None:
        for descriptor in requests, replies:
            os.set_inheritable(descriptor, False)
        self.requests = os.fdopen(requests, "rb")
        self.replies = os.fdopen(replies, "wb")
        self.parent = parent
        self.scratch = scratch
        self.depth = 0

    def start(self) -> None:
        # Timers are not inherited, so only the bottom process watches the parent.
        signal.signal(signal.SIGALRM, lambda *_: os.getppid() == self.parent or self.end_all())
        signal.setitimer(signal.ITIMER_REAL, 0.2, 0.2)
        signal.signal(signal.SIGINT, lambda *_: None)  # It is meant for a query.
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        set_limit(resource.RLIMIT_STACK, C_STACK)
        set_limit(resource.RLIMIT_FSIZE, FILE_SIZE)
        set_limit(resource.RLIMIT_CORE, 0)

        # The import starts SWI-Prolog, which must not find the user's init.pl.
        environment = dict(os.environ)
        os.environ.update(HOME=self.scratch, XDG_CONFIG_HOME=self.scratch, LC_ALL="C.UTF-8")
        from pyswip import Prolog

        os.environ.clear()
        os.environ.update(environment)
        self.prolog = Prolog
        driver = prolog_text(str(Path(__file__).with_name("driver.pl")))
        list(Prolog.query(f"use_module({driver}, [])", catcherrors=True))
        self.reply(value=self.request("start", []))

    def serve(self) -> None:
        for line in self.requests:
            try:
                depth, seconds, name, *arguments = json.loads(line)
            except ValueError:
                continue  # The rest of a line whose reader was killed.
            if depth != self.depth:
                continue
            if name == "fork":
                self.fork()
                continue
            signal.setitimer(signal.ITIMER_PROF, seconds)  # Its signal kills the process.
            value = self.request(name, arguments)
            signal.setitimer(signal.ITIMER_PROF, 0)
            if name == "guard":
                self.disconnect(value)
            elif name == "start_session":
                allow_signals()
            self.reply(value=value)

    def request(self, name: str, arguments: list[object]) -> Any:
        goal = f"lpe_driver:request({prolog_text(name)}, {prolog_text(arguments)}, Reply)"
        # Where pyswip catches errors, it also turns the tracer off.
        traceable = name in ("ask", "converse")
        try:
            (solution,) = self.prolog.query(goal, maxresult=1, catcherrors=not traceable)
        except Exception as error:
            if not str(error).endswith(ABORTS):
                raise
            if not traceable:
                os.abort()
            return [["interrupted", "abort/0"]]
        return literal_eval(solution["Reply"].decode(errors="replace"))

    def fork(self) -> None:
        child = os.fork()
        if child:
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            self.reply(status=status, depth=self.depth)
        else:
            self.depth += 1
            self.reply(value=os.getpid())

    def disconnect(self, descriptors: list[int]) -> None:
        """What is written to files that are already open goes to standard error, to be compared."""
        for descriptor in descriptors:
            os.dup2(2, descriptor)

    def reply(self, **fields: object) -> None:
        # The first line end closes what a killed child began.
        self.replies.write(f"\n{json.dumps(fields)}\n".encode())
        self.replies.flush()

    def end_all(self) -> NoReturn:
        shutil.rmtree(self.scratch, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)
        os._exit(1)


def main() -> NoReturn:
    requests, replies, parent, scratch = sys.argv[1:]
    server = Server(int(requests), int(replies), int(parent), scratch)
    try:
        server.start()
        server.serve()
    except BaseException as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
        if server.depth:
            os.kill(os.getpid(), signal.SIGABRT)
    finally:
        server.end_all()


if __name__ == "__main__":
    main()
