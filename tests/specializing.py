"""Specialises Prolog text, and has SWI-Prolog judge the result."""

import re
import subprocess
from pathlib import Path

import lpe
from lpe.program.control import subgoals
from lpe.program.library import plain_name
from lpe.swi import check

SWIPL = ["swipl", "-f", str(Path(__file__).with_name("init.pl"))]


def residual(text, goal, *queries, **options):
    """The specialisation, once it has behaved as the original on the queries and on more."""
    result = lpe.specialize(lpe.parse_program(text), goal, **options)
    report = check(
        result.program, result.residual, result.outcome.goals, queries, generated=25, measured=False
    )
    assert report.verdict == "same", f"{report}\n{result.residual}"
    assert not report.warnings
    return result


def code(result):
    """The residual on one line, without comments and the flag around generated clauses."""
    return " ".join(re.sub(r"(?m)^%.*|^:- .*optimise[^.]*\.", "", result.residual).split())


def called(result):
    """The names of the predicates that the generated clauses call."""
    clauses = [clause for each in result.outcome.generated for clause in each.clauses]
    return [plain_name(goal.name) for clause in clauses for goal in subgoals(clause.body)]


def defined(result):
    return [name for name, _ in lpe.parse_program(result.residual).predicates]


def output(goal, *files, cwd=None):
    """What plain SWI-Prolog prints for the goal, once it has loaded the files without complaint."""
    command = [*SWIPL, "-g", goal, "-t", "halt", *map(str, files)]
    done = subprocess.run(command, capture_output=True, text=True, input="", cwd=cwd, check=False)
    # SWI-Prolog 10 has a new name for library(http/json), and says so.
    assert not re.sub(r"% Library was moved.*\n", "", done.stderr), done.stderr
    return done.stdout
