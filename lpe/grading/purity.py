"""The problems on which the pure local control can be graded."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from lpe.engine.recursion import deep_recursion
from lpe.errors import LpeError
from lpe.grading.problems import Problem
from lpe.program.database import Database
from lpe.pure.purity import require_pure
from lpe.residual.assembly import Unspecializable


def only_pure(
    problems: Sequence[Problem], warnings: Sequence[str]
) -> tuple[list[Problem], list[str]]:
    """The pure ones, and the warnings with one more that says what was graded."""
    pure = [problem for problem in problems if _is_pure(problem)]
    if not pure:
        raise LpeError("none of these problems is pure; `lpe specialize --pure` says why")
    note = "these grades are for the pure local control"
    if others := [problem.name for problem in problems if problem not in pure]:
        note += f", without the problems that are not pure: {', '.join(others)}"
    return pure, [*warnings, note]


def _is_pure(problem: Problem) -> bool:
    with TemporaryDirectory() as scratch, deep_recursion():
        program, goals = problem.load(Path(scratch))
        try:
            require_pure(Database(program), goals, program.source.size)
        except (LpeError, Unspecializable):
            return False
    return True
