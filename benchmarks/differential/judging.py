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
from lpe import swi
from lpe.program.entries import entry_head
from lpe.program.program import Program
from lpe.swi.behaviour import Behaviour
from lpe.swi.running import loaded
from lpe.swi.sources import Entries, as_query
from lpe.swi.worker import Ended
from lpe.syntax import write_term
from lpe.terms import Atom, String, Struct, make_list

CPU_SECONDS = 10
"""For specialising one case."""
SCREEN_SECONDS = 5
OF_REPRESENTATION = re.compile(r"@\(|type_error\((expression|acyclic_term|\[\]),")
"""What depends on how a term is laid out: a printed cycle, the error for a cyclic expression or
tabled call, and SWI-Prolog's refusal to evaluate `[0|T]` when `T` was bound to `[]` later."""
CLPFD = re.compile(r"clpfd:[^(]+\((\w+), (?:'\.\.'\(0, 2\)|[^)]*)\)")
CONSTRAINED = re.compile(r"(dif|freeze|when)\(|clpfd:")
LIMITS = swi.Limits(answers=8, inferences=100_000, seconds=1, stack=64 << 20)
SUSPICIONS = ("difference", "choice point", "stack")
LARGEST = 500_000
"""Characters in a residual."""

Queries = tuple[str, ...]
Finding = tuple[str, Queries]
"""What is wrong, and the queries that show it."""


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
        if suspects["stack"]:
            return replace(result, fault="stack", queries=tuple(suspects["stack"]))
        # It is the passes that keep indexes, and a rational key must do without one.
        if suspects["choice point"] and not case.without and "= 1r2" not in made.text:
            return replace(result, fault="choice point", queries=tuple(suspects["choice point"]))
        return result

    def confirm(self, case: Case, suspicion: Result) -> Result:
        """Keeps a suspicion only if `lpe.swi`, which knows what the promise leaves open, agrees."""
        if suspicion.fault not in SUSPICIONS:
            return suspicion
        after = f"{case.plugin}\n"
        if any("clpfd:" in query for query in suspicion.queries):
            after += ":- use_module(library(clpfd), []).\n"
        program = case.parsed(self.folder, after)
        find = _difference if suspicion.fault == "difference" else _excess
        with suppress(Ended):  # SWI-Prolog 9 crashes when it reads back a cyclic dict.
            if found := find(case, program, suspicion.residual + after, suspicion.queries):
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


def _difference(case: Case, program: Program, residual: str, queries: Queries) -> Finding | None:
    entries = Entries([swi.sources.as_term(g, program.syntax, "goal") for g in case.goal], program)
    with swi.paired(program, residual, entries) as pair:
        if (loading := pair.compare_loading().comparison).kind == "different":
            return f"while loading, {loading.reason}", ()
        for query in queries:
            trial = pair.trial(query)
            old, new, kind = trial.original, trial.residual, trial.comparison.kind
            covered = case.fallback or CONSTRAINED.match(query) or entries.translate(trial.query)
            if not covered and new.end == "raised" and not new.answers:
                continue
            if OF_REPRESENTATION.search(old.output + old.errors + old.detail):
                continue
            if "clpfd:" in query and "type_error(integer," in old.detail + new.detail:
                continue
            if "clpfd:" in query and "catch(" in program.text:  # That error may have been caught.
                without_errors = CLPFD.sub(r"freeze(\1, integer(\1))", query)
                if pair.trial(without_errors).comparison.kind != "different":
                    continue
            if "clause(" in program.text and _names_an_entry_as_data(case, query):
                continue
            if _undefined_before_waking(program, query, old.detail + new.detail):
                continue
            if kind != "different" and (new.complete or not old.complete):
                continue
            if not (_miscompiled(program, query) or _as_users_load_it(case, program, query, new)):
                detail = "\n".join(
                    f"{name}: {[*map(run.show, run.answers[:4])]}, prints {run.output[:80]!r}, "
                    f"{run.ending()}"
                    for name, run in (("original", old), ("residual", new))
                )
                return detail, (query,)
    return None


def _undefined_before_waking(program: Program, query: str, errors: str) -> bool:
    """A goal that the ball of `catch/3` wakes runs at the handler's first call. If that predicate
    is undefined, SWI-Prolog raises first, even though the woken goal would have failed."""
    suspends = query.startswith(("freeze(", "when("))
    return suspends and "catch(" in program.text and "existence_error(procedure" in errors


def _names_an_entry_as_data(case: Case, query: str) -> bool:
    """Under `--fallback`, `solve(solve(G))` has `clause/2` look at the entry itself."""
    names = (goal.partition("(")[0] for goal in case.goal)
    return case.fallback and any(len(re.findall(rf"\b{re.escape(n)}\(", query)) > 1 for n in names)


def _aliased(query: str) -> bool:
    """One binding can then decide an index of the original, which a flattened table has not."""
    names = re.findall(r"\b[A-Z]\w*", query)
    return len(set(names)) < len(names)


def _miscompiled(program: Program, query: str) -> bool:
    """SWI-Prolog 9 calls `r(_, _)` in `p :- X = X, r(X, X)`, but only as a last call."""
    with loaded(program, reference=True) as original:
        texts = (
            f"set_prolog_flag(last_call_optimisation, {on}), {query}" for on in ("true", "false")
        )
        runs = [original.run(as_query(text, program.syntax), LIMITS, "none") for text in texts]
    return _seen(runs[0]) != _seen(runs[1])


def _as_users_load_it(case: Case, program: Program, query: str, residual: Behaviour) -> bool:
    """A module beside the residual keeps the flag `optimise_unify`, under which a failing clause
    may not wake a goal. The original then does the same."""
    if ":- use_module(helper)" not in case.program or "freeze(" not in case.program + query:
        return False
    with loaded(program, reference=False) as original:
        run = original.run(as_query(query, program.syntax), LIMITS, "none")
    return _seen(run) == _seen(residual)


def _seen(run: Behaviour) -> tuple[object, ...]:
    run = run.without_variable_names()
    return [answer.values for answer in run.answers], run.end, run.detail, run.output


def _excess(case: Case, program: Program, residual: str, queries: Queries) -> Finding | None:
    report = swi.check(
        program,
        residual,
        case.goal,
        queries,
        generated=0,
        measured=False,
        costs=True,
        limits=LIMITS,
    )
    return (str(report), queries) if report.verdict == "different" else None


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
