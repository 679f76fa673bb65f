"""From bodies to clauses: leading equations go into heads."""

from __future__ import annotations

from collections.abc import Iterator

from lpe.engine.code import Code, If, Instruction, Meta, Or, equation
from lpe.program.clauses import Clause
from lpe.residual.choices import bodies_of
from lpe.residual.large_terms import named_in_head
from lpe.residual.matching import rules_of
from lpe.residual.predicates import (
    Predicate,
    Residual,
    cuts,
    is_call,
    leading_equations,
    map_ends,
    occurrences,
    sides,
    substituted,
    uses,
)
from lpe.residual.targets.frames import with_shared_slots
from lpe.residual.targets.swi import safe_last_calls, with_plain_expressions
from lpe.terms import (
    CONS,
    FAIL,
    TRUE,
    Atom,
    CallableTerm,
    Int,
    Struct,
    Substitution,
    Term,
    Var,
    arguments,
    conjoin,
    occurs,
    resolve,
    struct,
    variables,
)

MOST_ARGUMENTS = 1000
"""SWI-Prolog allows a predicate 1024."""


def clauses_of(residual: Residual, key: str, names: dict[str, str]) -> list[Clause]:
    predicate = residual.predicates[key]
    if predicate.head is not None and predicate.guarded:
        predicate.written = [predicate.body]
        # In `p(a, In, Out) => Out = [X], In = f(X)`, `In` goes first, as inputs do by custom. It is
        # cheaper to take it apart than to build `Out` and match `In` against a part of that.
        count = len(leading_equations(predicate.body))
        place: dict[Term, int] = {var: at for at, var in enumerate(predicate.params)}
        first = sorted(
            predicate.body[:count], key=lambda e: place.get((sides(e) or (TRUE,))[0], len(place))
        )
        head, guard, code = named_in_head(residual, predicate.head, first + predicate.body[count:])
        return [_clause(head, code, names, _body(guard, names))]
    if (rules := rules_of(predicate, residual)) is not None:
        predicate.written = [rule.body for rule in rules]
        return [
            _clause(_call(names[key], args), code, names, _body(guard, names))
            for args, guard, code in rules
        ]
    predicate.written = bodies_of(residual, predicate)
    return [
        _clause(_call(names[key], args), code, names) for args, code in solved(residual, predicate)
    ]


def _clause(
    head: CallableTerm, code: Code, names: dict[str, str], guard: Term | None = None
) -> Clause:
    body = safe_last_calls(_body(_with_last_calls(code), names), variables(head))
    return with_shared_slots(Clause(head, body, guard))


def _with_last_calls(code: Code) -> Code:
    """SWI-Prolog keeps the frame for a call on the left of a `;`, even after a cut. So it waits:

    ( a, !, p ; b )        ( a, !, Way = 1 ; Way = 0 ), ( Way == 1 -> p ; Way == 0 -> b ; true )
    """
    last = code[-1] if code else None
    if type(last) is If:
        then, otherwise = map(_with_last_calls, last[1:3])
        return [*code[:-1], last._replace(then=then, otherwise=otherwise)]
    if type(last) is not Or or not last.branches:
        return code
    way, waiting = Var("Way"), [_with_last_calls(last.branches[-1])]

    def deferred(block: Code) -> Code:
        if not (block and is_call(block[-1])):
            return block
        waiting.append(block[-1:])
        return [*block[:-1], equation(way, Int(len(waiting) - 1))]

    left = [map_ends(each, deferred) if cuts(each) else each for each in last.branches[:-1]]
    if len(waiting) == 1:
        return [*code[:-1], Or([*left, *waiting])]
    chain: Code = []
    for at, block in enumerate(waiting):
        chain = [If([Struct("==", (way, Int(at)))], block, chain)]
    return [*code[:-1], Or([*left, [equation(way, Int(0))]]), *chain]


def solved(residual: Residual, predicate: Predicate) -> Iterator[tuple[tuple[Term, ...], Code]]:
    """The arguments of each clause's head, and its body."""
    for code in bodies_of(residual, predicate):
        bindings: Substitution = {}
        if not residual.wakeups:
            code = _into_head(predicate.params, code, bindings)
        bindings = {var: resolve(var, bindings) for var in bindings}
        yield tuple(bindings.get(var, var) for var in predicate.params), substituted(code, bindings)


def _into_head(params: list[Var], code: Code, bindings: Substitution) -> Code:
    """Solves the leading equations. One stays if the body would have to build its term again:
    `p(X, Y) :- X = a, Y = f(Z), q(Y, Z)` becomes `p(a, Y) :- Y = f(Z), q(Y, Z)`."""
    equations = leading_equations(code)
    rest = code[len(equations) :]
    for pair in equations:
        var, other = (resolve(side, bindings) for side in pair)
        if type(var) is Var and type(other) is Var and var is not other:
            bindings[var] = other
    values = [term for pair in equations for term in pair if type(term) is not Var]
    linked = occurrences(*[resolve(term, bindings) for term in (*params, *values)])
    used = uses(substituted(rest, {v: resolve(v, bindings) for v in bindings}))
    kept: Code = []
    for (left, right), goal in zip(equations, code, strict=False):
        var, term = resolve(left, bindings), resolve(right, bindings)
        if type(var) is not Var:
            var, term = term, var
        if var is term:
            continue
        # One more list cell costs next to nothing, and reads better.
        cheap = type(term) is not Struct or (
            term.name == CONS and Struct not in map(type, term.args)
        )
        rebuilt = not cheap and type(var) is Var and (used[var] > 0 or linked[var] > 1)
        if type(var) is Var and type(term) is Struct and occurs(var, term, {}):
            bindings[var] = Struct(term.name, tuple(Var() for _ in term.args))  # For the index.
            kept.append(goal)
        elif type(var) is not Var or rebuilt:
            kept.append(goal)
        else:
            bindings[var] = term
    return kept + rest


def _call(name: str, args: tuple[Term, ...]) -> CallableTerm:
    if len(args) > MOST_ARGUMENTS:
        args = (*args[: MOST_ARGUMENTS - 1], Struct("rest", args[MOST_ARGUMENTS - 1 :]))
    return struct(name, *args)


def _body(code: Code, names: dict[str, str]) -> Term:
    goals: list[Term] = []
    for each in code:
        if type(each) is Struct and not is_call(each):
            goals += with_plain_expressions(each)
        else:
            goals.append(_goal(each, names))
    return conjoin(goals)


def _goal(each: Instruction, names: dict[str, str]) -> Term:
    if type(each) is If:
        condition, then, otherwise = (_body(block, names) for block in each[:3])
        if then is FAIL and otherwise is TRUE and not each.soft:
            return Struct("\\+", (condition,))
        test = Struct("*->" if each.soft else "->", (condition, then))
        return test if otherwise is FAIL else Struct(";", (test, otherwise))
    if type(each) is Or:
        *others, body = [_body(branch, names) for branch in each.branches] or [FAIL]
        for other in reversed(others):
            # A bare if-then before `;` would become an if-then-else.
            bare = arguments(other, "->", 2) or arguments(other, "*->", 2)
            body = Struct(";", (Struct(";", (other, FAIL)) if bare else other, body))
        return body
    if type(each) is Meta and each.name in ("bagof", "setof"):
        return _grouped(each, names)
    if type(each) is Meta:
        return struct(
            each.name, *[_body(a, names) if isinstance(a, list) else a for a in each.args]
        )
    assert isinstance(each, Atom | Struct)
    return _call(names[each.name], each.args) if is_call(each) else each


def _grouped(meta: Meta, names: dict[str, str]) -> Term:
    """`bagof/3` with the free variables that it had, in their order, and all others hidden."""
    template, code, result, bound, free = meta.args
    assert isinstance(template, Term) and isinstance(result, Term) and isinstance(code, list)
    assert type(bound) is Struct and type(free) is Struct
    body = _body(code, names)
    grouping = variables(free)
    in_order = [var for var in variables(body) if var in grouping] == list(free.args)
    if not in_order or arguments(body, "^", 2):  # A conjunction would be compiled at each call.
        body = conjoin([equation(Var("Free"), free), body])
    outer = set(variables(template, bound, free))
    local = [var for var in variables(body) if var not in outer]
    for hidden in reversed([*bound.args, *local]):
        body = Struct("^", (hidden, body))
    return Struct(meta.name, (template, body, result))
