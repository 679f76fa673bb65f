"""Clauses in the one form that the analysis, the generator and the splitter all read.

Clauses with a cut, if-then-else, negation and disjunction all become lists of alternatives, of
which a guarded one cuts off the later ones. Derived constructs, such as `once/1` and `phrase/3`,
are rewritten first.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lpe.program import builtins, library
from lpe.program.analysis.effects import Purity
from lpe.program.control import (
    Arm,
    arms,
    as_body,
    confine_cuts,
    has_cut,
    is_callable,
    subgoals,
    with_arguments,
)
from lpe.program.database import Database
from lpe.program.knowledge import NOTHING_KNOWN
from lpe.program.library.catalogue import FILES
from lpe.program.rules import Rule
from lpe.terms import (
    FAIL,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    arguments,
    conjoin,
    conjuncts,
    indicator,
)

_DERIVED = {"false", "once", "ignore", "not", "forall", "phrase", "call_dcg"}
_UNFOLDED = {
    key
    for file in ("append", "lists", "folds", "maplist", "filters", "pairs")
    for key in FILES[file]
}


@dataclass(eq=False)
class Literal:
    """`index` is that of the clause's goal from which it comes, as in a `Site`."""

    goal: CallableTerm
    index: int


class Guarded(NamedTuple):
    guard: list[Form] | None
    rest: list[Form]


@dataclass(eq=False)
class Fork:
    alternatives: list[Guarded]
    term: Term
    soft: bool = False


Form = Literal | Fork


@dataclass(eq=False)
class Template:
    """A clause. If it `cuts` from inside a branch, `!` is among its literals."""

    rule: Rule
    body: Guarded
    cuts: bool

    @cached_property
    def literals(self) -> list[Literal]:
        return list(literals_in([*(self.body.guard or ()), *self.body.rest]))


def literals_in(forms: list[Form]) -> Iterator[Literal]:
    for form in forms:
        if isinstance(form, Literal):
            yield form
        else:
            for guard, rest in form.alternatives:
                yield from literals_in([*(guard or ()), *rest])


class Forms:
    """The templates of a program's predicates, and facts about them that hold for any pattern."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._templates: dict[Indicator, list[Template] | None] = {}
        self.purity = Purity(database)
        self._closures: dict[Indicator, set[int]] = {}

    def templates(self, key: Indicator) -> list[Template] | None:
        """None for a built-in, and for a predicate that must stay a call."""
        if key not in self._templates:
            procedure = self.database.procedure(key) if self._has_own_clauses(key) else None
            self._templates[key] = list(map(self._template, procedure.rules)) if procedure else None
        return self._templates[key]

    def _has_own_clauses(self, key: Indicator) -> bool:
        if not self.database.is_library(key):
            return True
        public = library.public_name(key) or key[0]
        return public.startswith(builtins.RESERVED) or (public, key[1]) in _UNFOLDED

    def _template(self, rule: Rule) -> Template:
        places = {id(goal): at for at, goal in reversed(list(enumerate(subgoals(rule.body))))}
        guard, rest, cuts = rule.parts

        def convert(body: Term, index: int) -> list[Form]:
            forms: list[Form] = []
            for goal in conjuncts(body):
                assert isinstance(goal, Atom | Struct)
                at = places.get(id(goal), index)
                if (both := arms(goal)) is not None:
                    first, second = both
                    tried = [first] if first.guard and second.body is FAIL else both
                    forms.append(Fork([alternative(arm, at) for arm in tried], goal, first.soft))
                elif (plain := self._rewritten(goal)) is not None:
                    forms += convert(plain, at)
                else:
                    forms.append(Literal(goal, at))
            return forms

        def alternative(arm: Arm, at: int) -> Guarded:
            guard = None if arm.guard is None else convert(confine_cuts(arm.guard), at)
            return Guarded(guard, convert(arm.body, at))

        before = None if guard is None else convert(conjoin(goal for goal, _ in guard), 0)
        after = convert(conjoin(goal for goal, _ in rest), 0)
        return Template(rule, Guarded(before, after), cuts)

    def _rewritten(self, goal: CallableTerm) -> Term | None:
        builtin = self.database.builtin(indicator(goal))
        if builtin is None:
            return None
        if goal.name == "call":
            body = with_arguments(goal.args[0], goal.args[1:])
            if body is None or not all(map(_is_plain, subgoals(body))):
                return None
            confined = confine_cuts(body)
            return None if has_cut(body) and arguments(confined, "call", 1) else confined
        if goal.name in _DERIVED and builtin.evaluate:
            result = builtin.evaluate(goal.args, NOTHING_KNOWN)
            return result and as_body(result)
        return None

    def closure_positions(self, key: Indicator) -> set[int]:
        """The arguments that the predicate calls, or passes on to be called."""
        if key[0] == "call":
            return {0}
        if key not in self._closures:
            found = self._closures[key] = set()
            for template in self.templates(key) or ():
                head = template.rule.head.args
                for goal in (literal.goal for literal in template.literals):
                    for at in tuple(self.closure_positions(indicator(goal))):
                        found.update(i for i, arg in enumerate(head) if arg is goal.args[at])
        return self._closures[key]


def _is_plain(goal: Term) -> bool:
    return is_callable(goal) and not (arguments(goal, "|", 2) or arguments(goal, ":", 2))
