"""Tells the lambdas that mean the same whether or not library(yall) compiles them.

A lambda that is called is copied, with whatever its variables hold by then. One that is compiled
becomes a clause of its own, and sees only the variables that it declares with `/`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from lpe.program.control import is_callable, subgoals
from lpe.syntax.singletons import occurrences
from lpe.terms import CONS, NIL, Atom, Struct, Term, Var, arguments, list_items, subterms, variables


def open_lambdas(*clause: Term) -> list[Struct]:
    """The lambdas in the parts of a clause whose meaning may depend on being compiled."""
    found = []
    scopes = [clause]
    for scope in scopes:
        outside, lambdas = _parted(scope)
        for term, free in lambdas:
            own = set(variables(term)).difference(variables(free))
            plain = len(term.args) == 2 and all(map(is_callable, subgoals(term.args[1])))
            if not plain or not own.isdisjoint(outside):
                found.append(term)
            scopes.append(term.args)
    return found


def has_joint_match(term: Term) -> bool:
    """Whether a lambda in it matches several of its parameters, as `[K-V, K]>>true` does. Only a
    compiled one matches them all before it wakes a suspended goal."""
    for part in subterms(term):
        if type(part) is Struct and part.name == ">>" and _shared_part(part) is not None:
            _, parameters = arguments(part.args[0], "/", 2) or (NIL, part.args[0])
            items, uses = list_items(parameters)[0], Counter(occurrences(part.args[0]))
            if sum(type(item) is not Var or uses[item] > 1 for item in items) > 1:
                return True
    return False


def _parted(terms: Iterable[Term]) -> tuple[set[Var], list[tuple[Struct, Term]]]:
    """The variables that the terms can bind, and their outermost lambdas with the shared part."""
    outside: set[Var] = set()
    lambdas = []
    stack, seen = list(terms), set()
    while stack:
        term = stack.pop()
        if type(term) is Var:
            outside.add(term)
        elif type(term) is Struct and not term.ground and id(term) not in seen:
            seen.add(id(term))
            if (free := _shared_part(term)) is None:
                stack += term.args
            else:
                lambdas.append((term, free))
                stack.append(free)
    return outside, lambdas


def _shared_part(term: Struct) -> Term | None:
    """The `Free` of a lambda. None for other terms, such as a shift of bits or a quotient."""
    if len(term.args) < 2:
        return None
    if term.name == ">>":
        free, parameters = arguments(term.args[0], "/", 2) or (NIL, term.args[0])
        return free if parameters is NIL or arguments(parameters, CONS, 2) else None
    if term.name == "/" and (term.args[0] is Atom("{}") or arguments(term.args[0], "{}", 1)):
        closure = term.args[1]
        return term.args[0] if is_callable(closure) and not arguments(closure, CONS, 2) else None
    return None
