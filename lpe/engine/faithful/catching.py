"""`catch/3`, whose goal and handler are unfolded in scopes of their own.

What both give to a new variable is known afterwards, as after a call with a success pattern:

    catch(( Y is 1/X, E = [y-Y] ), _, E = [y-0])      catch(Y is 1/X, _, Y = 0), E = [y-Y]

So is what all the balls have in common, as when `throw(break(Env))` leaves an interpreted loop.
"""

from __future__ import annotations

from functools import reduce

from lpe.engine.balls import balls_for, is_own
from lpe.engine.code import Code, If, Instruction, Meta, Or, blocks, equation, goals_in, spelled_out
from lpe.engine.faithful.alternatives import search
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.inner import called_body, inside
from lpe.engine.faithful.steps import Stepper
from lpe.engine.faithful.success import LARGEST_PATTERN, MOST_RESULTS
from lpe.engine.identity import kept_apart
from lpe.terms import (
    FAIL,
    TRUE,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    conjoin,
    conjuncts,
    indicator,
    make_list,
    match,
    msg,
    substitute,
    symbol,
    variables,
)

MOST_ON_TRIAL = 2
"""A goal whose catch goes is unfolded again. With no bound, each level would double the work."""


def catch(tree: Stepper, branch: Branch, goal: Struct) -> None:
    def body_of(name: str) -> Code | None:
        node = tree.version(name)
        return node.code if node else None

    store = tree.store
    if search(tree.context, store).answers(goal, TRUE, 1) is not None:
        return tree.replace(branch, Struct("call", goal.args[:1]))
    _, catcher, handler = map(store.resolve, goal.args)
    may_wake = not (type(catcher) is Var and store.is_fresh(catcher))
    bodies = {at: called_body(tree, goal.args[at]) for at in (0, 2)}
    follows = tree.context.strategy.success_patterns and not tree.context.wakeups
    follows = follows and all(bodies.values())
    carriers, mark = _carriers(tree, catcher) if follows else {}, store.mark()
    # SWI-Prolog matches the ball before it undoes anything, so the goal must really bind these.
    shared = set(variables(store.resolve(goal.args[0]))).intersection(carriers)
    late = set(carriers) - shared
    store.expose(make_list([v for v in variables(catcher) if v not in late]) if follows else goal)
    results = Struct("new", tuple(v for v in variables(store.resolve(goal)) if store.is_fresh(v)))
    may_go = bool(shared) and tree.on_trial < MOST_ON_TRIAL
    tree.on_trial += may_go
    try:
        scopes = {0: inside(tree, branch, bodies[0], results, kept=True)} if bodies[0] else {}
    finally:
        tree.on_trial -= may_go
    balls = carriers and balls_for(catcher, scopes[0][0], tree.context.database, body_of)
    if may_go and balls == []:  # With nothing to catch, the goal need not hide what it binds.
        store.undo(mark)
        branch.step.inner = ()
        return tree.replace(branch, Struct("call", goal.args[:1]))
    if balls and not _may_succeed(tree, scopes[0][0]):
        scopes[0] = scopes[0][0], Var()
    parts = {var: [ball.args[at] for ball in balls or ()] for var, at in carriers.items()}
    caught = {var: store.expose(_shape(parts[var], var)) for var in carriers if var in late}
    if bodies[2]:
        body = conjoin([*(equation(*pair) for pair in caught.items()), bodies[2]])
        scopes[2] = inside(tree, branch, body, results, kept=True)
    pattern = _common(tree, results, list(scopes.values()))
    args: list[Term | Code] = [
        scopes[at][0] if at in scopes else store.resolve(arg) for at, arg in enumerate(goal.args)
    ]
    args[1] = substitute(catcher, caught)
    # SWI-Prolog 9 runs a built-in at the start of the handler before the goals that the ball wakes.
    code = args[2]
    if may_wake and isinstance(code, list) and code and not _starts_alike(code[0], handler):
        args[2] = [Meta("call", [code])]
    tree.emit(branch, [Meta(goal.name, args)])
    if results.args:
        store.unify(results, store.expose(pattern))
    for var in (var for var in carriers if var in shared and balls):
        values = _values(tree, scopes[0][0], var, set())
        if values is not None and type(shape := _shape(parts[var] + values, var)) is Struct:
            tree.emit(branch, [*(store.unify(var, shape) or ())])
    tree.advance(branch, "keep", branch.rest)


def _carriers(tree: Stepper, catcher: Term) -> dict[Var, int]:
    """The arguments of the catcher that are new variables, with their positions."""
    args = catcher.args if type(catcher) is Struct and is_own(catcher) else ()
    return {
        arg: at
        for at, arg in enumerate(args)
        if type(arg) is Var
        and tree.store.is_fresh(arg)
        and arg not in variables(*args[:at], *args[at + 1 :])
    }


def _shape(terms: list[Term], var: Var) -> Term:
    """Their msg, with a variable of its own in each place. It stands for the `var`."""

    def linear(term: Term) -> Term:
        if type(term) is Struct and not term.ground:
            return Struct(term.name, tuple(map(linear, term.args)))
        return Var(term.name) if type(term) is Var else term

    small = terms and all(term.size <= LARGEST_PATTERN for term in terms)
    return linear(reduce(msg, terms) if small else var)


def _may_succeed(tree: Stepper, code: Code) -> bool:
    """Not if it is a loop that only a ball ends."""
    pending, seen = [code], set[str]()
    for block in pending:
        last = block[-1] if block else TRUE
        if type(last) is If or type(last) is Or:
            pending += blocks(last)[type(last) is If :]
        elif type(last) is Struct and (node := tree.version(last.name)):
            pending += [] if last.name in seen else [node.code]
            seen.add(last.name)
        elif not _is_dead_end(last):
            return True
    return False


def _is_dead_end(each: Instruction) -> bool:
    return each is FAIL or (type(each) is Struct and indicator(each) == ("throw", 1))


def _values(tree: Stepper, code: Code, var: Var, seen: set[tuple[str, int]]) -> list[Term] | None:
    """The terms that the code unifies the variable with, one on each way to success."""
    for each in code:
        if _is_dead_end(each):
            return []
        if var not in variables(*goals_in([each])):
            continue
        ways = []
        if type(each) is If:
            ways = [(each.condition + each.then, var), (each.otherwise, var)]
        elif type(each) is Or:
            ways = [(branch, var) for branch in each.branches]
        elif type(each) is not Struct:
            return None
        elif (pair := arguments(each, "=", 2)) and pair[0] is var:
            return [pair[1]]
        elif var not in each.args or not (node := tree.version(each.name)):
            return None
        elif (place := (each.name, each.args.index(var))) not in seen:
            seen.add(place)
            ways = [(node.code, node.goal.inputs[place[1]])]
        found = [_values(tree, *way, seen) for way in ways]
        return None if None in found else [term for terms in found for term in terms or ()]
    return None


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
