"""Walks over terms. They use a stack, since a list is as deep as it is long, and visit a shared
subterm once."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from lpe.terms.term import SHALLOW, Struct, Term, Var

Substitution = dict[Var, Term]


def subterms(term: Term) -> Iterator[Term]:
    """The term and all below it, from left to right."""
    stack, seen = [term], set()
    while stack:
        term = stack.pop()
        if type(term) is Struct:
            if id(term) in seen:
                continue
            seen.add(id(term))
            stack += term.args[::-1]
        yield term


def variables(*terms: Term) -> list[Var]:
    """The distinct variables, in order of first occurrence."""
    found: dict[Var, None] = {}
    stack, seen, rest = [], set(), iter(terms)
    while True:
        for term in rest:
            if type(term) is Var:
                found[term] = None
            elif not term.ground and type(term) is Struct:
                if term.size > SHALLOW:
                    if id(term) in seen:
                        continue
                    seen.add(id(term))
                stack.append(rest)
                rest = iter(term.args)
                break
        else:
            if not stack:
                return list(found)
            rest = stack.pop()


def substitute(term: Term, substitution: Mapping[Var, Term]) -> Term:
    """Replaces all variables at once; the replacements are not looked into."""
    return _rebuild(term, substitution, chase=False)


def resolve(term: Term, bindings: Mapping[Var, Term], done: dict[int, Term] | None = None) -> Term:
    """Follows bindings to the end. They may mention each other, but not in a cycle. `done` gains
    what has become of each compound term with variables, under its `id`."""
    return _rebuild(term, bindings, True, done)


def rename(term: Term) -> Term:
    """A copy with new variables."""
    return substitute(term, {var: Var(var.name) for var in variables(term)})


def _rebuild(
    term: Term, bindings: Mapping[Var, Term], chase: bool, done: dict[int, Term] | None = None
) -> Term:
    while type(term) is Var and term in bindings:
        term = bindings[term]
        if not chase:
            return term
    if term.ground or type(term) is not Struct or (not bindings and done is None):
        return term
    done = {} if done is None else done
    stack = []
    parent, rest, changed = term, iter(term.args), False
    args: list[Term] = []
    while True:
        for arg in rest:
            if arg.ground:
                args.append(arg)
                continue
            enter = True
            while type(arg) is Var and arg in bindings and enter:
                arg, changed, enter = bindings[arg], True, chase
            if enter and type(arg) is Struct and not arg.ground:
                known = done.get(id(arg))
                if known is None:
                    stack.append((parent, rest, args, changed))
                    parent, rest, args, changed = arg, iter(arg.args), [], False
                    break
                changed = changed or known is not arg
                arg = known
            args.append(arg)
        else:
            built = Struct(parent.name, tuple(args)) if changed else parent
            done[id(parent)] = built
            if not stack:
                return built
            below = changed
            parent, rest, args, changed = stack.pop()
            changed = changed or below
            args.append(built)
