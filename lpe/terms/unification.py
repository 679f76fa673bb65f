"""Unification, and the instance and variant relations."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping

from lpe.terms.term import Struct, Term, Var
from lpe.terms.walks import Substitution, resolve


def occurs(var: Var, term: Term, bindings: Mapping[Var, Term]) -> bool:
    stack, seen = [term], set()
    while stack:
        term = stack.pop()
        if term.ground:
            continue
        if type(term) is Var:
            if term is var:
                return True
            if term in bindings:
                stack.append(bindings[term])
        elif type(term) is Struct and id(term) not in seen:
            seen.add(id(term))
            stack += term.args
    return False


def unify(left: Term, right: Term) -> Substitution | None:
    """The most general unifier over finite terms, or None.

    SWI-Prolog has no occurs check, so None does not mean that `=` fails: `unifiable` says that.
    """
    bindings: Substitution = {}
    if not _solve(left, right, bindings, occurs_check=True):
        return None
    return {var: resolve(value, bindings) for var, value in bindings.items()}


def unifiable(left: Term, right: Term) -> bool:
    """Whether `left = right` succeeds in SWI-Prolog, which builds cyclic terms if need be."""
    return _solve(left, right, {}, occurs_check=False)


def _solve(left: Term, right: Term, bindings: Substitution, occurs_check: bool) -> bool:
    stack, seen = [(left, right)], set()
    while stack:
        a, b = stack.pop()
        while type(a) is Var and a in bindings:
            a = bindings[a]
        while type(b) is Var and b in bindings:
            b = bindings[b]
        if a is b:
            continue
        if type(b) is Var:
            a, b = b, a
        if type(a) is Var:
            if occurs_check and type(b) is Struct and not b.ground and occurs(a, b, bindings):
                return False
            bindings[a] = b
        elif type(a) is Struct and type(b) is Struct:
            if a.name != b.name or len(a.args) != len(b.args):
                return False
            if (pair := (id(a), id(b))) not in seen:
                seen.add(pair)
                stack += zip(a.args[::-1], b.args[::-1])  # noqa: B905 - as in `match`.
        elif a != b:
            return False
    return True


def match(general: Term, specific: Term) -> Substitution | None:
    """The substitution that turns `general` into `specific`, or None if there is none."""
    found: Substitution = {}
    stack: list[Iterator[tuple[Term, Term]]] = [iter([(general, specific)])]
    seen = set()
    while stack:
        for a, b in stack[-1]:
            if type(a) is Var:
                a = found.setdefault(a, b)
            elif not a.ground and type(a) is Struct:
                if type(b) is not Struct or a.size > b.size or a.name != b.name:
                    return None
                if len(a.args) != len(b.args):
                    return None
                if (pair := (id(a), id(b))) in seen:
                    continue
                seen.add(pair)
                stack.append(zip(a.args, b.args))  # noqa: B905 - `strict` doubles its cost.
                break
            if a is not b and a != b:
                return None
        else:
            stack.pop()
    return found


def is_instance(specific: Term, general: Term) -> bool:
    return match(general, specific) is not None


def is_variant(left: Term, right: Term) -> bool:
    return left.size == right.size and is_instance(left, right) and is_instance(right, left)


def variant_key(term: Term) -> Hashable:
    """A value that two terms share exactly if they are variants."""
    numbers: dict[int, Hashable] = {}
    rows: dict[tuple[Hashable, ...], int] = {}
    count = 0
    stack = []
    parent, rest = term, iter([term])
    row: list[Hashable] = []
    while True:
        for arg in rest:
            if arg.ground:
                row.append(arg)
            elif id(arg) in numbers:
                row.append(numbers[id(arg)])
            elif type(arg) is Struct:
                stack.append((parent, rest, row))
                parent, rest, row = arg, iter(arg.args), [arg.name]
                break
            else:
                numbers[id(arg)] = count = count - 1
                row.append(count)
        else:
            if not stack:
                return term if term.ground else tuple(rows)
            numbers[id(parent)] = number = rows.setdefault(tuple(row), len(rows))
            parent, rest, row = stack.pop()
            row.append(number)
