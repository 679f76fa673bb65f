"""One cell of the table: specialise in one contained process, and judge in another."""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from lpe import online, swi
from lpe.engine.budget import Budget
from lpe.errors import LpeError
from lpe.grading.accounts import account
from lpe.grading.containment import Failure, contain
from lpe.grading.dependencies import files_read, log_reads
from lpe.grading.entrants import OFFLINE, Entrant
from lpe.grading.problems import Problem
from lpe.grading.rows import BUDGET, Row, SweepSettings
from lpe.grading.saved import decoded
from lpe.grading.termination.verdicts import Termination
from lpe.program.clauses import size_of
from lpe.program.goals import read_assumptions
from lpe.program.loading import parse_program, read_text
from lpe.program.program import Program
from lpe.strategies.strategy import Strategy
from lpe.strategies.user_defined import blaming
from lpe.terms import Term

CHECKING = swi.Limits(answers=1000, inferences=20_000_000)
ROUNDS = 7
JUDGING_SECONDS, JUDGING_MEGABYTES = 300, 4096
"""The least that judging gets, so that tight limits on a strategy do not spoil its verdict."""
SEARCHING_SECONDS = 240
_OPTIMISE = re.compile(r"set_prolog_flag\(\s*optimise\s*,\s*true\s*\)")
MAX_DETAIL = 400


@dataclass(frozen=True)
class Result:
    """`reads` has a digest of each file that the strategy opened by itself. A `lasting` row would
    come out the same again, and so is worth keeping."""

    row: Row
    reads: dict[str, str | None] = field(default_factory=dict)
    residual: str | None = None
    lasting: bool = False
    termination: Termination | None = None


@dataclass(frozen=True)
class Cell:
    """Call it in a `CellProcess`. With `race_later`, it gives the residual instead of timing it."""

    problem: Problem
    entrant: Entrant
    settings: SweepSettings
    fallback: bool = False
    assume: str | None = None
    race_later: bool = False

    def __call__(self, scratch: Path) -> Result:
        settings, log = self.settings, scratch / "reads"
        program, goals = self.problem.load(scratch)
        row = replace(self.row("crashed"), original_size=size_of(program.items))
        try:
            residual, figures = contain(
                lambda: self._specialize(program, goals, scratch, log),
                *(scratch, settings.timeout, settings.memory),
            )
        except Failure as failure:
            row = replace(row, status=failure.status, detail=_one_line(failure.detail))
            return Result(row, files_read(log, scratch), lasting=failure.lasting)
        pure = figures.pop("pure", self.entrant.pure)
        try:
            figures |= contain(
                lambda: self._judge(program, goals, residual, pure),
                scratch,
                max(settings.timeout, JUDGING_SECONDS),
                max(settings.memory, JUDGING_MEGABYTES),
            )
        except Failure as failure:
            figures["detail"] = f"the residual could not be judged: {failure.detail}"
        row = replace(row, **figures | {"detail": _one_line(figures.get("detail", ""))})
        kept = residual if self.race_later else None
        return Result(row, files_read(log, scratch), kept, lasting="verdict" in figures)

    def row(self, status: str, detail: str = "") -> Row:
        return Row(self.problem.name, self.entrant.name, status, detail=_one_line(detail))

    def _specialize(
        self, program: Program, goals: list[Term], scratch: Path, log: Path
    ) -> tuple[str, dict[str, Any]]:
        if self.entrant.command:
            return self._run_command(program, scratch / "residual.pl")
        log_reads(log)
        strategy = None if self.entrant.spec == OFFLINE else self.entrant.strategy(scratch)
        assumptions = read_assumptions(self.assume, goals, program) if self.assume else []
        start = time.process_time()
        with blaming(self.entrant.name):
            outcome = specialize(
                program, goals, strategy, self.settings.budget, self.fallback, assumptions
            )
        run = outcome.run
        return outcome.text, {
            "seconds": time.process_time() - start,
            "status": "budget" if run.exhausted else "finished",
            "steps": run.counts.steps,
            "comparisons": run.counts.comparisons,
            "generalizations": run.counts.generalizations,
            "versions": sum(node.status == "done" for node in run.nodes),
            "size": size_of(outcome.items),
            "detail": account(outcome),
            "pure": outcome.strategy.select is not None,
        }

    def _run_command(self, program: Program, out: Path) -> tuple[str, dict[str, Any]]:
        values = {"program": program.path, "goal": self.problem.goals[0], "out": out}
        words = [
            re.sub(r"\{(program|goal|out)\}", lambda found: str(values[found[1]]), word)
            for word in self.entrant.command
        ]
        if status := subprocess.call(words):
            os._exit(status % 256)  # The watcher reports it, with the command's last words.
        if not out.is_file():
            raise Failure("crashed", "the command wrote no residual")
        spent = os.times()
        residual = read_text(out)
        try:
            size = size_of(parse_program(residual).items)
        except LpeError:
            size = None  # The check will say what is wrong with it.
        seconds = spent.children_user + spent.children_system
        return residual, {"status": "finished", "seconds": seconds, "size": size}

    def _judge(
        self, program: Program, goals: list[Term], residual: str, pure: bool
    ) -> dict[str, Any]:
        problem, settings = self.problem, self.settings
        if not _OPTIMISE.search(program.text):  # Both race under equal flags: a flag earns nothing.
            residual = _OPTIMISE.sub("set_prolog_flag(optimise, false)", residual)
        queries = list(dict.fromkeys(problem.test_queries + problem.timed_queries))
        report = swi.check(
            program,
            residual,
            goals,
            queries,
            generated=settings.generated,
            measured=not queries,
            timed=settings.timed,
            costs=False,  # A slow residual has its own figures.
            limits=CHECKING,
            pure=pure,
            effects="read" if self.race_later else "allowed",
        )
        figures: dict[str, Any] = {"verdict": report.verdict}
        if not report.same:
            where = f", on {report.counterexample.query}" if report.counterexample else ""
            figures["detail"] = f"{report.reason}{where}"
        (old, new), speedup = report.inferences or (None, None), report.speedup
        if queries and not self.race_later:
            rounds = ROUNDS if settings.timed else 0
            before, after = swi.measure(
                [program, residual], problem.timed_queries, goals=goals, rounds=rounds
            )
            old, new, speedup = before.inferences, after.inferences, after.speedup
        return figures | {"original_inferences": old, "inferences": new, "time_speedup": speedup}


class Loading(Cell):
    """Only loads the strategy, so that a file that loops on import costs one timeout in all."""

    def __call__(self, scratch: Path) -> Result:
        limits = self.settings.timeout, self.settings.memory
        try:
            contain(lambda: bool(self.entrant.strategy(scratch)), scratch, *limits)
        except Failure as failure:
            return Result(self.row(failure.status, f"on loading: {failure.detail}"))
        return Result(self.row("finished"))


class Searching(Cell):
    """Seeks a counterexample to the strategy. That does not depend on any problem."""

    @classmethod
    def of(cls, entrant: Entrant, settings: SweepSettings) -> Searching:
        # A budget that is too small would run out before a branch is long.
        least = {kind: max(n, getattr(settings.budget, kind)) for kind, n in asdict(BUDGET).items()}
        return cls(
            Problem("", ()),
            entrant,
            SweepSettings(SEARCHING_SECONDS, settings.memory, Budget(**least)),
        )

    def __call__(self, scratch: Path) -> Result:
        from lpe.grading.termination.search import search

        settings, log = self.settings, scratch / "reads"

        def work() -> object:
            log_reads(log)
            return asdict(search(self.entrant.strategy(scratch), settings.budget))

        try:
            found = decoded(Termination, contain(work, scratch, settings.timeout, settings.memory))
        except Failure as failure:
            return Result(self.row(failure.status, failure.detail))
        found = replace(found, detail=_one_line(found.detail))
        return Result(self.row("finished"), files_read(log, scratch), None, True, found)


def specialize(
    program: Program,
    goals: list[Term],
    strategy: Strategy | None,
    budget: Budget,
    fallback: bool = False,
    assumptions: Iterable[Term] = (),
) -> online.Outcome:
    """With no strategy, the offline specialiser."""
    if strategy is not None:
        return online.specialize(program, goals, strategy, budget, fallback, list(assumptions))
    from lpe.offline import specializer

    return specializer.specialize(program, goals, budget, fallback)


def fetch_strategy(entrant: Entrant, settings: SweepSettings, scratch: Path) -> bytes:
    """The strategy, pickled, so that the asking process need not run the user's file."""
    import cloudpickle

    def build() -> str:
        return str(cloudpickle.dumps(entrant.strategy(scratch)).hex())

    try:
        return bytes.fromhex(contain(build, scratch, settings.timeout, settings.memory))
    except Failure as failure:
        raise LpeError(f"cannot load {entrant.name}: {_one_line(failure.detail)}") from None


def _one_line(text: str) -> str:
    line = "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))
    return line if len(line) <= MAX_DETAIL else line[: MAX_DETAIL - 3] + "..."
