"""Specialises a case and judges the residual: first by a quick screen, then by `lpe.swi`."""

from __future__ import annotations

import json
import os
import re
import select
import signal
import subprocess
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.differential.cases import Case, Made
from benchmarks.differential.confirming import Suspect
from lpe.program.entries import entry_head
from lpe.program.program import Program
from lpe.swi.worker import Ended
from lpe.syntax import write_term
from lpe.terms import Atom, String, Struct, make_list

CPU_SECONDS = 10
"""For specialising one case."""
SCREEN_SECONDS = 5
SUSPICIONS = ("difference", "choice point", "stack")
LARGEST = 500_000
"""Characters in a residual."""


@dataclass(frozen=True)
class Result:
    """`fault` is empty, or names a kind of fault; `queries` are those that show it."""

    fault: str = ""
    detail: str = ""
    queries: tuple[str, ...] = ()
    residual: str = ""
    compared: int = 0
    answered: bool = False
    specialised: bool = False
    quicker: bool = False
    dismissed: bool = False


class _TooSlow(BaseException):
    pass


class Judge:
    """Use it in a `with`: it keeps one SWI-Prolog process, and a folder for modules."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._scratch = TemporaryDirectory()
        self.folder = Path(self._scratch.name)

    def __enter__(self) -> Judge:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()
        self._scratch.cleanup()

    def _stop(self) -> None:
        if self._process is not None:
            os.killpg(self._process.pid, signal.SIGKILL)  # With the copy that runs a program.
            self._process.communicate()
            self._process = None

    def judge(self, case: Case) -> Result:
        return self.confirm(case, self.screen(case))

    def screen(self, case: Case) -> Result:
        try:
            with _cpu_limit():
                program = case.parsed(self.folder)
                made = case.made(program)
        except _TooSlow:
            return Result("too slow", f"specialising took over {CPU_SECONDS} s")
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} in {where.name}"
            return Result(fault, "".join(traceback.format_exception(error, limit=-6)))
        return self.compare(case, program, made)

    def compare(self, case: Case, program: Program, made: Made) -> Result:
        result = Result(residual=made.text, specialised=made.specialised)
        if len(made.text) > LARGEST:
            return replace(
                result, fault="too large", detail=f"{len(made.text):,} characters", residual=""
            )
        entries = [Struct("-", (goal, entry_head(goal, program))) for goal in made.goals]
        texts = [String(f"{text}{case.plugin}\n") for text in (program.text, made.text)]
        queries = String("[" + ", ".join(f"({query})" for query in case.query) + "]")
        quotes = Atom(program.syntax.double_quotes)
        request = Struct("case", (*texts, make_list(entries), queries, quotes))
        reply = self._ask(f"{write_term(request)}.\n")
        if not reply:  # The screen hung or crashed.
            return replace(result, fault="difference", queries=case.query)
        if any("evaluable" in error for error in reply["refused"]):
            return Result()  # library(arithmetic) rejects a clause of the original.
        if reply["refused"]:
            return replace(result, fault="bad program", detail=reply["refused"][0])
        trials = reply["trials"]
        result = replace(
            result,
            compared=sum(covered and verdict == "same" for covered, verdict, _, _ in trials),
            answered=any(covered and answers for covered, _, answers, _ in trials),
            quicker=any(covered and saved > 0 for covered, _, _, saved in trials),
        )
        suspects: dict[str, list[str]] = {kind: [] for kind in SUSPICIONS}
        for query, (covered, verdict, _, _) in zip(case.query, trials, strict=True):
            if verdict == "refused" and (covered or case.fallback):
                verdict = "difference"
            if verdict == "choice point" and _aliased(query):
                continue
            if verdict == "difference" or (covered and verdict in suspects):
                suspects[verdict].append(query)
        if suspects["difference"] or not reply["loads_alike"]:
            return replace(result, fault="difference", queries=tuple(suspects["difference"]))
        if reply["warnings"]:
            kind = " ".join(re.findall(r"[a-z_]{4,}", reply["warnings"][0])[:2])
            return replace(result, fault=f"warning {kind}", detail=reply["warnings"][0])
        # Without an index, each turn of a loop may leave a choice point, and so its frame.
        if suspects["stack"] and "index" not in case.without:
            return replace(result, fault="stack", queries=tuple(suspects["stack"]))
        # It is the passes that keep indexes, and a rational key must do without one.
        if suspects["choice point"] and not case.without and "= 1r2" not in made.text:
            return replace(result, fault="choice point", queries=tuple(suspects["choice point"]))
        return result

    def confirm(self, case: Case, suspicion: Result) -> Result:
        """Keeps a suspicion only if `lpe.swi`, which knows what the promise leaves open, agrees."""
        if suspicion.fault not in SUSPICIONS:
            return suspicion
        suspect = Suspect(case, self.folder, suspicion.residual, suspicion.queries)
        find = suspect.difference if suspicion.fault == "difference" else suspect.excess
        with suppress(Ended):  # SWI-Prolog 9 crashes when it reads back a cyclic dict.
            if found := find():
                return replace(suspicion, detail=found[0], queries=found[1])
        return replace(suspicion, fault="", dismissed=True)

    def _ask(self, request: str) -> Any:
        if self._process is None:
            script = Path(__file__).with_name("screen.pl")
            self._process = subprocess.Popen(
                ["swipl", "-f", "none", script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
                cwd=self.folder,
                start_new_session=True,
            )
        process = self._process
        assert process.stdin and process.stdout
        process.stdin.write(request)
        process.stdin.flush()
        ready, _, _ = select.select([process.stdout], [], [], SCREEN_SECONDS)
        if ready and (line := process.stdout.readline()):
            return json.loads(line)
        return self._stop()


def _aliased(query: str) -> bool:
    """One binding can then decide an index of the original, which a flattened table has not."""
    names = re.findall(r"\b[A-Z]\w*", query)
    return len(set(names)) < len(names)


@contextmanager
def _cpu_limit() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise _TooSlow

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
