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
from lpe.program.control import (
    as_body,
    confine_cuts,
    has_cut,
    if_then_else,
    is_callable,
    subgoals,
    with_arguments,
)
from lpe.program.database import Database
from lpe.program.knowledge import NOTHING_KNOWN
from lpe.program.library.catalogue import FILES
from lpe.program.reachability import Reach
from lpe.program.rules import Rule
from lpe.terms import (
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    subterms,
)

VOLATILE = ("random", "random_float", "cputime", "realtime")
"""Arithmetic functions whose value changes from one evaluation to the next."""

_DERIVED = {"false", "once", "ignore", "not", "forall", "phrase", "call_dcg"}
_PURE_META = _DERIVED | {"call", "findall", "bagof", "setof", "aggregate_all", ">>"}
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


class Alternative(NamedTuple):
    guard: list[Form] | None
    rest: list[Form]


@dataclass(eq=False)
class Choice:
    alternatives: list[Alternative]
    term: Term
    soft: bool = False


Form = Literal | Choice


@dataclass(eq=False)
class Template:
    """A clause. If it `cuts` from inside a branch, `!` is among its literals."""

    rule: Rule
    body: Alternative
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
        self._pure: dict[Indicator, bool] = {}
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
                negated = arguments(goal, "\\+", 1)
                parts = (negated[0], FAIL, TRUE, False) if negated else if_then_else(goal)
                if parts is not None:
                    first = Alternative(convert(confine_cuts(parts[0]), at), convert(parts[1], at))
                    second = [] if parts[2] is FAIL else [Alternative(None, convert(parts[2], at))]
                    forms.append(Choice([first, *second], goal, parts[3]))
                elif sides := arguments(goal, ";", 2):
                    forms.append(Choice([Alternative(None, convert(s, at)) for s in sides], goal))
                elif (plain := self._rewritten(goal)) is not None:
                    forms += convert(plain, at)
                else:
                    forms.append(Literal(goal, at))
            return forms

        before = None if guard is None else convert(conjoin(goal for goal, _ in guard), 0)
        after = convert(conjoin(goal for goal, _ in rest), 0)
        return Template(rule, Alternative(before, after), cuts)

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

    def is_pure(self, goal: Term) -> bool:
        """Whether running the goal early would change nothing, and could tell nothing apart."""
        if not isinstance(goal, Atom | Struct):
            return False
        key = indicator(goal)
        builtin = self.database.builtin(key)
        if builtin is not None and builtin.meta:
            return self._reaches_only_pure(goal)
        if key not in self._pure:
            self._pure[key] = self._reaches_only_pure(goal)
        return self._pure[key]

    def _reaches_only_pure(self, goal: Term) -> bool:
        database = self.database
        reach = Reach(database, [goal], enters_libraries=True)
        if reach.unknown is not None or reach.libraries:
            return False
        for key in reach.builtins:
            builtin = builtins.lookup(key)
            if builtin is None or builtin.hazard or key in database.declared:
                return False
            if builtin.effects and key != ("!", 0):
                defined = library.definition(key) is not None
                if not builtin.meta or not (defined or key[0] in _PURE_META):
                    return False
        return all(database.procedure(key) is not None for key in reach.predicates)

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

    @cached_property
    def is_volatile(self) -> bool:
        """Whether the program names a function such as `random/1`, in code or in data."""
        database = self.database
        others = (c.term for key in database.linked_keys() for c in database.linked(key) or ())
        return is_volatile(Struct("", (database.program.source, *others)))


def is_volatile(term: Term) -> bool:
    return any(isinstance(t, Atom | Struct) and t.name in VOLATILE for t in subterms(term))


def _is_plain(goal: Term) -> bool:
    return is_callable(goal) and not (arguments(goal, "|", 2) or arguments(goal, ":", 2))
