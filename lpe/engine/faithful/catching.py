"""`catch/3`, whose goal and handler are unfolded in scopes of their own.

What both give to a new variable is known afterwards, as after a call with a success pattern:

    catch(( Y is 1/X, E = [y-Y] ), _, E = [y-0])      catch(Y is 1/X, _, Y = 0), E = [y-Y]
"""

from __future__ import annotations

from lpe.engine.code import Code, Instruction, Meta, equation, spelled_out
from lpe.engine.faithful.alternatives import search
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.inner import called_body, inside
from lpe.engine.faithful.steps import Stepper
from lpe.engine.faithful.success import LARGEST_PATTERN, MOST_RESULTS
from lpe.engine.identity import kept_apart
from lpe.terms import (
    TRUE,
    CallableTerm,
    Struct,
    Term,
    Var,
    conjuncts,
    match,
    msg,
    substitute,
    symbol,
    variables,
)


def catch(tree: Stepper, branch: Branch, goal: Struct) -> None:
    store = tree.store
    if search(tree.context, store).answers(goal, TRUE, 1) is not None:
        return tree.replace(branch, Struct("call", goal.args[:1]))
    _, catcher, handler = map(store.resolve, goal.args)
    may_wake = not (type(catcher) is Var and store.is_fresh(catcher))
    bodies = {at: called_body(tree, goal.args[at]) for at in (0, 2)}
    follows = tree.context.strategy.success_patterns and not tree.context.wakeups
    store.expose(catcher if follows and all(bodies.values()) else goal)
    results = Struct("new", tuple(v for v in variables(store.resolve(goal)) if store.is_fresh(v)))
    scopes = {at: inside(tree, branch, b, results, kept=True) for at, b in bodies.items() if b}
    pattern = _common(tree, results, list(scopes.values()))
    args: list[Term | Code] = [
        scopes[at][0] if at in scopes else store.resolve(arg) for at, arg in enumerate(goal.args)
    ]
    # SWI-Prolog 9 runs a built-in at the start of the handler before the goals that the ball wakes.
    code = args[2]
    if may_wake and isinstance(code, list) and code and not _starts_alike(code[0], handler):
        args[2] = [Meta("call", [code])]
    tree.emit(branch, [Meta(goal.name, args)])
    if results.args:
        store.unify(results, store.expose(pattern))
    tree.advance(branch, "keep", branch.rest)


def _common(tree: Stepper, results: Struct, scopes: list[tuple[Code, Term]]) -> Term:
    """What the results are after any scope that succeeds. Its code gains the equations that fill
    in the rest."""
    exits = [(code, state) for code, state in scopes if type(state) is not Var]
    unknown = Struct(results.name, tuple(Var(var.name) for var in variables(results)))
    if not exits or not results.args:
        return unknown
    first, last = exits[0][1], exits[-1][1]
    pattern = kept_apart(kept_apart(msg(first, last), first), last)
    large = pattern.size > LARGEST_PATTERN + tree.context.meter.input_size
    large = large or len(variables(pattern)) > MOST_RESULTS
    pattern = unknown if large else _anew(pattern, first, last)
    images = [match(pattern, state) or {} for _, state in exits]
    given = {
        hole: value
        for hole, value in images[0].items()
        if type(value) is Var and value is images[-1][hole] and not tree.store.is_fresh(value)
    }
    for (code, _), image in zip(exits, images, strict=True):
        for hole in (var for var in variables(pattern) if var not in given):
            code += spelled_out(equation(hole, image[hole]))
    return substitute(pattern, given)


def _anew(pattern: Term, first: Term, last: Term) -> Term:
    """With a new term wherever the two are only equal. After `catch(A = T, _, A = c(0))`, `A` need
    not be the very `c(0)` that `T` is, and `setarg/3` can tell."""
    if first is last or not (type(pattern) is type(first) is type(last) is Struct):
        return pattern
    parts = zip(pattern.args, first.args, last.args, strict=True)
    return Struct(pattern.name, tuple([_anew(*each) for each in parts]))


def _starts_alike(first: Instruction, body: Term) -> bool:
    written = conjuncts(body)[:1]
    return all(isinstance(first, CallableTerm) and symbol(first) == symbol(g) for g in written)
