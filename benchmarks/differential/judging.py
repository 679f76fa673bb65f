"""Specialises a case and judges the residual: first by a quick screen, then by `lpe.swi`."""

from __future__ import annotations

import json
import re
import select
import signal
import subprocess
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from benchmarks.differential.cases import Case
from lpe import swi
from lpe.api.specialization import Specialization
from lpe.program.entries import entry_head
from lpe.swi.programs import parse_program
from lpe.swi.sources import Entries
from lpe.syntax import write_term
from lpe.terms import String, Struct, make_list

CPU_SECONDS = 10
"""For specialising one case."""
SCREEN_SECONDS = 5
OF_REPRESENTATION = re.compile(r"@\(|type_error\((expression|\[\]),")
"""What depends on how a term is laid out: a printed cycle, the error for a cyclic expression, and
SWI-Prolog's refusal to evaluate `[0|T]` when `T` was bound to `[]` later."""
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
    """Use it in a `with`: it keeps one SWI-Prolog process."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None

    def __enter__(self) -> Judge:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process is not None:
            self._process.kill()
            self._process.communicate()
            self._process = None

    def judge(self, case: Case) -> Result:
        result = self.screen(case)
        return confirm(case, result) if result.fault == "difference" else result

    def screen(self, case: Case) -> Result:
        try:
            with _cpu_limit():
                done = case.specialize(parse_program(case.program))
        except _TooSlow:
            return Result("too slow", f"specialising took over {CPU_SECONDS} s")
        except Exception as error:
            where = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{type(error).__name__} in {where.name}"
            return Result(fault, "".join(traceback.format_exception(error, limit=-6)))
        return self.compare(case, done)

    def compare(self, case: Case, done: Specialization) -> Result:
        result = Result(residual=done.residual, specialised=done.outcome.kept is None)
        if len(done.residual) > LARGEST:
            return replace(
                result, fault="too large", detail=f"{len(done.residual):,} characters", residual=""
            )
        entries = [Struct("-", (g, entry_head(g, done.program))) for g in done.outcome.goals]
        texts = [String(case.program), String(done.residual), make_list(entries)]
        queries = ", ".join(f"({query})" for query in case.query)
        reply = self._ask(f"case({', '.join(map(write_term, texts))}, [{queries}]).\n")
        if not reply:  # The screen hung or crashed.
            return replace(result, fault="difference", queries=case.query)
        if reply["refused"]:
            return replace(result, fault="bad program", detail=reply["refused"][0])
        trials = reply["trials"]
        result = replace(
            result,
            compared=sum(covered and verdict == "same" for covered, verdict, _, _ in trials),
            answered=any(covered and answers for covered, _, answers, _ in trials),
            quicker=any(covered and saved > 0 for covered, _, _, saved in trials),
        )
        suspects = [
            query
            for query, (covered, verdict, _, _) in zip(case.query, trials, strict=True)
            if (verdict in ("different", "refused") and (covered or case.fallback))
            or verdict == "different"
        ]
        if suspects:
            return replace(result, fault="difference", queries=tuple(suspects))
        if reply["warnings"]:
            kind = " ".join(re.findall(r"[a-z_]{4,}", reply["warnings"][0])[:2])
            return replace(result, fault=f"warning {kind}", detail=reply["warnings"][0])
        return result

    def _ask(self, request: str) -> Any:
        if self._process is None:
            script = Path(__file__).with_name("screen.pl")
            self._process = subprocess.Popen(
                ["swipl", "-f", "none", script],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                encoding="utf-8",
            )
        process = self._process
        assert process.stdin and process.stdout
        process.stdin.write(request)
        process.stdin.flush()
        ready, _, _ = select.select([process.stdout], [], [], SCREEN_SECONDS)
        if ready and (line := process.stdout.readline()):
            return json.loads(line)
        return self.__exit__()


def confirm(case: Case, suspicion: Result) -> Result:
    """Keeps a difference only if `lpe.swi`, which knows what the promise leaves open, agrees."""
    program = parse_program(case.program)
    entries = Entries([swi.sources.as_term(g, program.syntax, "goal") for g in case.goal], program)
    with swi.paired(program, suspicion.residual, entries) as pair:
        for query in suspicion.queries:
            trial = pair.trial(query)
            old, new, kind = trial.original, trial.residual, trial.comparison.kind
            outside = not case.fallback and entries.translate(trial.query) is None
            if outside and new.end == "raised" and not new.answers:
                continue
            if OF_REPRESENTATION.search(old.output + old.detail):
                continue
            if kind == "different" or (old.complete and not new.complete):
                detail = "\n".join(
                    f"{name}: {[*map(run.show, run.answers[:4])]}, prints {run.output[:80]!r}, "
                    f"{run.ending()}"
                    for name, run in (("original", old), ("residual", new))
                )
                return replace(suspicion, detail=detail, queries=(query,))
    return replace(suspicion, fault="", dismissed=True)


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
