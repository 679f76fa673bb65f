"""Versions for given patterns, with no timing to decide, and a comparison of two top levels."""

import re
from collections.abc import Iterable
from pathlib import Path

from lpe.adaptive.freezing import FrozenClauses
from lpe.adaptive.versions import Maker, Version
from lpe.api.adaptive import BUDGET
from lpe.program.opacity import Opaque
from lpe.program.program import Program
from lpe.strategies import as_strategy
from lpe.swi import QueryOutcome
from lpe.syntax import read_term
from lpe.terms import TRUE, Indicator

EXAMPLES = Path(__file__).parents[2] / "examples"


def versions_for(
    program: Program, patterns: Iterable[str], volatile: Iterable[Indicator] = ()
) -> list[Version]:
    """Every dynamic predicate that is not `volatile` is stable, with the clauses in the text."""
    dynamic = {
        key: program.predicates[key] for key, why in program.opaque.items() if why == Opaque.DYNAMIC
    }
    facts = {key: all(c.body is TRUE for c in clauses) for key, clauses in dynamic.items()}
    stable = {
        key: FrozenClauses(key, tuple(dynamic[key])) for key in dynamic if key not in volatile
    }
    maker = Maker(program, facts, stable, as_strategy("default"), BUDGET)
    goals = [read_term(pattern, program.syntax) for pattern in patterns]
    made = [maker.make(goal, f"lpe_{goal.name}_v{number}") for number, goal in enumerate(goals)]
    return [version for version in made if version is not None]


def seen(outcome: QueryOutcome) -> tuple[object, ...]:
    """What a user can tell, less the context of an error and the names of variables."""
    detail = re.sub(r"^\S+/\d+: |_G?\d+", "", outcome.detail).partition("\n")[0]
    answers = [re.sub(r"_G?\d+", "_", str(answer)) for answer in outcome.answers]
    return answers, outcome.output, outcome.errors, outcome.end, detail
