"""Tells, without running them, whether the hooks for term and goal expansion can fire."""

from __future__ import annotations

from collections.abc import Iterator

from lpe.program.clauses import Clause
from lpe.program.loading.bodies import split_rule
from lpe.program.loading.directives import unqualified
from lpe.program.modules import Modules
from lpe.terms import (
    NIL,
    Atom,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    arguments,
    conjuncts,
    indicator,
    list_items,
    rename,
    subterms,
    unifiable,
)

EXPANSIONS = {(name, arity) for name in ("term_expansion", "goal_expansion") for arity in (2, 4)}

_TESTS = {"nonvar", "compound", "callable", "\\+", "prolog_load_context", "current_prolog_flag"}
_DEEPEST = 4


class Hooks:
    """Each hook is a clause, with the module in which its body runs and the one that it is for."""

    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.found: list[tuple[str, str, Clause]] = []

    def add(self, owner: str, context: str, clause: Clause) -> None:
        self.found.append((owner, context, clause))

    def within(self, module: str) -> list[tuple[str, Clause]]:
        return [(c, clause) for o, c, clause in self.found if o in (module, "user", "system")]

    def products(self, module: str, term: Term) -> list[Indicator] | None:
        """The predicates that term expansion may define in place of the term, or None for any."""
        found: list[Indicator] = []
        for context, hook in self.within(module):
            if hook.head.name == "term_expansion" and takes(self.modules, context, hook, term):
                made = _heads(hook.head.args[len(hook.head.args) // 2])
                if made is None:
                    return None
                found += [*made, *(_heads(term) or ())]
        return found

    def expands_goals(self, module: str, body: Term) -> bool:
        return expands_goals(self.modules, self.within(module), body)


def takes(modules: Modules, context: str, hook: Clause, term: Term) -> bool:
    return any(unifiable(rename(pattern), term) for pattern in _patterns(modules, context, hook, 0))


def expands_goals(modules: Modules, hooks: list[tuple[str, Clause]], body: Term) -> bool:
    """Any part of the body may be a goal, or a closure that lacks some arguments."""
    patterns = [
        pattern
        for context, hook in hooks
        if hook.head.name == "goal_expansion"
        for pattern in _patterns(modules, context, hook, 0)
    ]
    parts = [part for part in subterms(body) if isinstance(part, CallableTerm)] if patterns else []
    return any(_may_call(part, pattern) for pattern in patterns for part in parts)


def _may_call(part: CallableTerm, pattern: Term) -> bool:
    if not isinstance(pattern, CallableTerm):
        return type(pattern) is Var and part.name != "true"
    if part.name != pattern.name or len(part.args) > len(pattern.args):
        return False
    given = Struct("", pattern.args[: len(part.args)])
    return unifiable(rename(given), Struct("", part.args))


def _patterns(
    modules: Modules, context: str, clause: Clause, at: int, depth: int = 0
) -> Iterator[Term]:
    """What an argument must unify with for the clause to get anywhere. Many hooks only pass it on:
    `goal_expansion(G, X) :- nonvar(G), macro(G, X)` takes what `macro/2` takes."""
    subject = clause.head.args[at]
    body, context = unqualified(clause.body, context)
    goals = conjuncts(body) if type(subject) is Var and depth < _DEEPEST else []
    for goal in [*conjuncts(clause.guard), *goals] if clause.guard and goals else goals:
        goal, module = unqualified(goal, context)
        if not isinstance(goal, CallableTerm):
            break
        if goal.name in _TESTS:
            continue
        if (pair := arguments(goal, "=", 2)) and pair[0] is subject:
            yield pair[1]
            return
        callee = modules.find(module, indicator(goal)) if subject in goal.args else None
        clauses = callee and not callee.opaque and not callee.is_builtin and modules.clauses(callee)
        if not callee or not clauses:
            break
        for each in clauses:
            yield from _patterns(modules, callee.module, each, goal.args.index(subject), depth + 1)
        return
    yield subject


def _heads(made: Term) -> list[Indicator] | None:
    clauses, tail = list_items(made)
    if clauses and tail is not NIL:
        return None
    found = []
    for clause in clauses if tail is NIL else [made]:
        rule = arguments(clause, "-->", 2)
        head = rule[0] if rule else split_rule(clause)[0]
        if not isinstance(head, Atom | Struct) or head.name in (":-", "?-", ":", ","):
            return None
        found.append((head.name, len(head.args) + 2 * bool(rule)))
    return found
