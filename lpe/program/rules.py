"""Clauses prepared for resolution, and their index."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple

from lpe.program.builtins.goals import matching
from lpe.program.clauses import Clause
from lpe.program.control import (
    as_body,
    confine_cuts,
    has_cut,
    is_too_nested,
    split_at_cut,
    subgoals,
)
from lpe.program.linking import qualifying
from lpe.program.modules import Modes
from lpe.terms import (
    CUT,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    most_general,
    struct,
    symbol,
    variables,
)


class Site(NamedTuple):
    """Where a literal stands in the source: the `index`th goal of the clause's body, counted
    through control constructs in the order of `control.subgoals`. A control construct has the index
    of its first goal. A goal that a meta-call or a built-in gives rise to has that call's site."""

    clause: Clause
    index: int  # type: ignore[assignment]


class Parts(NamedTuple):
    """A body as `Guard, !, Rest`. `guard` is None if there is no such cut, and `branch_cut` says
    that `rest` then cuts from inside a branch."""

    guard: list[tuple[Term, Site]] | None
    rest: list[tuple[Term, Site]]
    branch_cut: bool


class Rule:
    """A clause whose head unifies and whose body is only control constructs and callable goals."""

    def __init__(
        self,
        clause: Clause,
        number: int,
        head: CallableTerm,
        body: Term,
        key: CallableTerm | None = None,
    ) -> None:
        """`key` is what a call must match, if the body tests that and not the head."""
        self.clause = clause
        self.number = number
        self.head = head
        self.body = as_body(body)
        self.symbols = [symbol(arg) for arg in (key or head).args]

    @cached_property
    def goals(self) -> list[Term]:
        return conjuncts(self.body)

    @cached_property
    def parts(self) -> Parts:
        sites = {id(goal): i for i, goal in reversed(list(enumerate(subgoals(self.body))))}

        def placed(goals: list[Term]) -> list[tuple[Term, Site]]:
            return [(g, Site(self.clause, sites.get(id(next(subgoals(g))), 0))) for g in goals]

        split = split_at_cut(self.body)
        if split is None:
            return Parts(None, placed(self.goals), has_cut(self.body))
        return Parts(placed(split[0]), placed(conjuncts(confine_cuts(conjoin(split[1])))), False)


_MOST_SCANNED = 128
"""Passing over this many clauses takes about as long as a call."""


class Procedure:
    """The rules of one predicate, indexed on demand on each argument."""

    INDEXED_FROM = 8

    def __init__(self, rules: list[Rule]) -> None:
        self.rules = rules
        self._indexes: dict[int, dict[Hashable, list[Rule]]] = {}

    def candidates(self, symbols: Sequence[Hashable]) -> list[Rule]:
        """The rules whose head does not clash with the outermost symbols of a call."""
        rules = self.rules
        known = [(at, key) for at, key in enumerate(symbols) if key is not None]
        if len(rules) >= self.INDEXED_FROM and known:
            buckets = [(self._index(at).get(key, []), self._index(at)[None]) for at, key in known]
            keyed, unkeyed = min(buckets, key=lambda pair: len(pair[0]) + len(pair[1]))
            rules = sorted(keyed + unkeyed, key=lambda rule: rule.number)
        for at, key in known:
            rules = [r for r in rules if r.symbols[at] is None or r.symbols[at] == key]
        return rules

    def _index(self, at: int) -> dict[Hashable, list[Rule]]:
        if at not in self._indexes:
            index = self._indexes[at] = {None: []}
            for rule in self.rules:
                index.setdefault(rule.symbols[at], []).append(rule)
        return self._indexes[at]


def prepare(
    key: Indicator, clauses: list[Clause], source: tuple[str, str] | None = None, modes: Modes = ()
) -> Procedure | None:
    """None if the clauses have no equivalent in plain Prolog, or are too nested to unfold."""
    if any(clause.body.size > 300 and is_too_nested(clause.body) for clause in clauses):
        return None
    if all(clause.guard is None for clause in clauses):
        return Procedure([Rule(c, n, c.head, c.body) for n, c in enumerate(clauses, 1)])
    rules = []
    for number, clause in enumerate(clauses, 1):
        compiled = None if clause.guard is None else _as_compiled(clause.head, clause.guard)
        if compiled is None:
            return None
        patterns, guard = compiled
        head, tests = matching(clause.head, patterns)
        body = conjoin([*tests, confine_cuts(as_body(guard)), CUT, clause.body])
        key_head = struct(head.name, *[patterns.get(arg, arg) for arg in clause.head.args])
        rules.append(Rule(clause, number, head, body, key_head))
    last = no_matching_rule(key, source, modes)
    return Procedure([*rules, Rule(last, len(rules) + 1, last.head, last.body)])


def need_their_index(rules: Sequence[Rule]) -> bool:
    """Whether they are many `=>` rules that all have a key. Unfolded, they would end in a clause
    that raises their error, and one clause without a key ends all hashing in SWI-Prolog 10."""
    many = len(rules) > _MOST_SCANNED and rules[0].clause.guard is not None
    return many and all(any(key is not None for key in rule.symbols) for rule in rules[:-1])


def no_matching_rule(key: Indicator, source: tuple[str, str] | None, modes: Modes = ()) -> Clause:
    """What a predicate of `=>` rules does when none of them applies. The error gives the `source`:
    the module that defines it, and its name there. Meta-arguments have their modules by then."""
    module, name = source or ("user", key[0])
    call = most_general(key)
    metas = {arg: Var() for arg, mode in zip(call.args, modes, strict=False) if mode is not None}
    plain = struct(name, *[metas.get(arg, arg) for arg in call.args])
    culprit = plain if module == "user" else Struct(":", (Atom(module), plain))
    formal = Struct("existence_error", (Atom("matching_rule"), culprit))
    throw = Struct("throw", (Struct("error", (formal, Var())),))
    return Clause(call, conjoin([*(qualifying(*pair) for pair in metas.items()), throw]))


def _as_compiled(head: CallableTerm, guard: Term) -> tuple[dict[Term, Term], Term] | None:
    """At the start of a guard, an equation between an argument and a term only matches: the rule
    `p(X), X = f(_) => ...` does not bind `X`. Gives those patterns, and the rest of the guard.
    None where a moved variable stands elsewhere too, as releases then differ."""
    patterns: dict[Term, Term] = {}
    goals, rest = conjuncts(guard), []
    while goals and (pair := arguments(goals[0], "=", 2)):
        var, term = pair if type(pair[0]) is Var else pair[::-1]
        goal = goals.pop(0)
        if type(var) is Var and type(term) is not Var and var in head.args and var not in patterns:
            patterns[var] = term
        else:
            rest.append(goal)
    others = [arg for arg in head.args if type(arg) is not Var]
    if any(var in patterns for var in variables(*others, *patterns.values())):
        return None
    if any(head.args.count(var) > 1 for var in patterns):
        return None
    return patterns, conjoin(rest + goals)
