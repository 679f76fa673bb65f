"""Goals inside other goals: negation, the all-solutions built-ins and a few wrappers.

Each is solved now if a static search can do that. Otherwise its goal is unfolded in a scope of its
own, whose bindings do not flow on.
"""

from __future__ import annotations

from lpe.engine.code import Code, If, Meta, equation, goals_in
from lpe.engine.faithful.alternatives import search
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.catching import catch
from lpe.engine.faithful.collectors import collected, quantified
from lpe.engine.faithful.inner import called_body, inside
from lpe.engine.faithful.learning import learn_failure
from lpe.engine.faithful.rows import NONE, best, copying, folded, listed, mapped, table_of
from lpe.engine.faithful.steps import Stepper
from lpe.program.control import confine_cuts, if_then_else
from lpe.terms import (
    FAIL,
    NIL,
    TRUE,
    Atom,
    CallableTerm,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    conjuncts,
    indicator,
    make_list,
    rename,
    struct,
    symbol,
    variables,
)

Arguments = list[Term | Code]

_COMMITTING = {
    *((name, 1) for name in ("once", "ignore", "\\+", "not")),
    ("forall", 2), ("findall", 3), ("findall", 4), ("=", 2), ("is", 2), ("true", 0), ("fail", 0),
}  # fmt: skip


def negation(tree: Stepper, branch: Branch, goal: Struct) -> None:
    store, body = tree.store, confine_cuts(goal.args[0])
    mark = store.mark()
    outcome = search(tree.context, store).succeeds([body])
    code: Code = inside(tree, branch, body)[0] if outcome is None else [] if outcome else [FAIL]
    store.undo(mark)
    if not code:
        return tree.fail(branch)
    if code != [FAIL]:
        tree.emit(branch, [If(code, [FAIL], [])])
        learn_failure(tree.context, store, code)
    tree.advance(branch, "evaluate" if code == [FAIL] else "keep", branch.rest)


def findall(tree: Stepper, branch: Branch, goal: Struct) -> None:
    """With three arguments or four."""
    template, generator, result, *end = goal.args
    if _is_collected(tree, branch, goal):
        return
    if (body := called_body(tree, generator)) is None:
        tree.keep(branch)
    elif table := table_of(tree, branch, template, body):
        tail = tree.store.resolve(end[0]) if end else NIL
        code, items = mapped(table.rows, tail, tree.store) or listed(table.rows, tail)
        if table.guard:
            slow = _findall(tree, branch, goal, body)
            code = [If(table.guard, [*code, equation(tree.store.expose(result), items)], [slow])]
        _straight(tree, branch, code, TRUE if table.guard else equation(result, items))
    else:
        _emit(tree, branch, goal, _findall(tree, branch, goal, body).args)


def _findall(tree: Stepper, branch: Branch, goal: Struct, body: Term) -> Meta:
    code, collected = inside(tree, branch, body, goal.args[0])
    return Meta(goal.name, [collected, code, *map(tree.store.expose, goal.args[2:])])


def _straight(tree: Stepper, branch: Branch, code: Code, then: Term) -> None:
    tree.store.expose(make_list(goals_in(code)))
    tree.emit(branch, code)
    tree.replace(branch, then)


def aggregate_all(tree: Stepper, branch: Branch, goal: Struct) -> None:
    if not (_is_collected(tree, branch, goal) or _is_folded(tree, branch, goal)):
        _emit(tree, branch, goal, _aggregate_all(tree, branch, goal).args)


def _aggregate_all(tree: Stepper, branch: Branch, goal: Struct) -> Meta:
    spec, generator, result = map(tree.store.resolve, goal.args)
    # These bind no variable of their goal, so those are fresh again afterwards.
    closed = _summand(spec) is not None or _has_witness(tree, spec, generator, result)
    if not closed or not (body := called_body(tree, generator)):
        return Meta(goal.name, _entered(tree, branch, goal, 1))
    code, found = inside(tree, branch, body, spec)
    spec = rename(spec) if type(found) is Var else found  # The goal only fails.
    return Meta(goal.name, [spec, code, tree.store.expose(result)])


def _summand(spec: Term) -> Term | None:
    return Int(1) if spec is Atom("count") else next(iter(arguments(spec, "sum", 1) or ()), None)


def _has_witness(tree: Stepper, spec: Term, generator: Term, result: Term) -> bool:
    """For a result of any other shape, the library takes a clause that works otherwise."""
    if symbol(spec) not in (("max", 2), ("min", 2)):
        return False
    fits = tree.store.is_fresh(result) if type(result) is Var else symbol(result) == symbol(spec)
    return fits and not (type(result) is Var and result in variables(generator, spec))


def _is_folded(tree: Stepper, branch: Branch, goal: Struct) -> bool:
    """A count, a sum or an extreme over a static table."""
    store = tree.store
    spec, generator, result = map(store.resolve, goal.args)
    name, item = "sum", _summand(spec)
    match spec:
        case Struct(name="max" | "min", args=(Var() as var,)) if store.is_fresh(var):
            name, item = spec.name, var
        case Struct() if _has_witness(tree, spec, generator, result):
            name, item = spec.name, spec
    body = called_body(tree, generator)
    if not item or not body or not (table := table_of(tree, branch, item, body)):
        return False
    slow: Code = [_aggregate_all(tree, branch, goal)] if table.guard else []
    if item is spec:
        code, *found = best(table.rows, name)
        copies = Var("Value"), Var("Witness")
        code.append(struct("\\==", found[0], NONE))
        code += map(copying, found, copies)
        value: Term = Struct(name, copies)
    else:
        code, value = folded(table.rows, name)
    if not slow and (name == "sum" or item is spec):
        _straight(tree, branch, code, equation(result, value))
        return True
    finish: Code = [equation(result := store.expose(result), value)]
    if name != "sum" and item is not spec:
        # With no answer, the library unifies the result with the variable itself.
        empty: Code = [Meta(goal.name, [store.expose(spec), [FAIL], result])]
        finish = [If([struct("==", value, NONE)], empty, finish)]
    code += finish
    _straight(tree, branch, [If(table.guard, code, slow)] if slow else code, TRUE)
    return True


def _is_collected(tree: Stepper, branch: Branch, goal: Struct) -> bool:
    searcher = search(tree.context, tree.store)
    if (known := collected(searcher, goal)) is not None:
        tree.replace(branch, known)
        branch.step.proofs = searcher.proofs
    return known is not None


def bagof(tree: Stepper, branch: Branch, goal: Struct) -> None:
    """The answers are grouped by the goal's free variables, in order of occurrence. The code may
    have others, so these go along, and `lpe.residual.clauses` hides the rest."""
    if _is_collected(tree, branch, goal):
        return None
    store = tree.store
    template, generator, result = map(store.resolve, goal.args)
    bound, free, generator = quantified(template, generator)
    if (body := called_body(tree, generator)) is None:
        return tree.keep(branch)
    # Over a static table there is only one group, if the free variables are ground.
    table = None if any(map(store.is_fresh, free)) else table_of(tree, branch, template, body)
    store.expose(goal)
    slow: Code = []
    if not table or free or table.guard:
        hidden, grouping = Struct("bound", tuple(bound)), Struct("free", tuple(free))
        args: Arguments = [template, inside(tree, branch, body)[0], result, hidden, grouping]
        if not table:
            return _emit(tree, branch, goal, args)
        slow = [Meta(goal.name, args)]
    code, items = listed(table.rows, NIL)
    finish = struct("sort", items, result) if goal.name == "setof" else equation(result, items)
    code += [struct("\\==", items, NIL), finish]
    guard = [*(struct("ground", var) for var in free), *table.guard]
    _straight(tree, branch, [If(guard, code, slow)] if guard else code, TRUE)


def wrapped(tree: Stepper, branch: Branch, goal: Struct) -> None:
    """The wrapper calls its goal once, and sees only its answers and effects."""
    modes = tree.context.database.modes(goal)
    _in_place(tree, branch, goal, *(at for at, mode in enumerate(modes) if mode == 0))


def cleanup(tree: Stepper, branch: Branch, goal: Struct) -> None:
    """The handler runs when the goal's last choice point goes, which unfolding may change. So only
    a goal that is written to leave none is entered, and `once/1` keeps it so. A goal that a
    binding wakes may leave one anywhere."""
    at = tree.context.database.modes(goal).index(0, goal.name != "call_cleanup")
    body = called_body(tree, goal.args[at])
    if tree.context.wakeups or not (body and _leaves_no_choice(tree, tree.store.resolve(body))):
        return tree.keep(branch)
    args: Arguments = [*map(tree.store.expose, goal.args)]
    args[at] = [Meta("once", [inside(tree, branch, body)[0]])]
    _emit(tree, branch, goal, args)


def _leaves_no_choice(tree: Stepper, body: Term) -> bool:
    for goal in conjuncts(body):
        if (parts := if_then_else(goal)) is not None:
            certain = not parts[3] and all(_leaves_no_choice(tree, part) for part in parts[1:3])
        else:
            key = indicator(goal) if isinstance(goal, CallableTerm) else None
            certain = key in _COMMITTING and tree.context.database.is_library(key)
        if not certain:
            return False
    return True


SCOPES = {
    ("\\+", 1): negation,
    ("findall", 3): findall,
    ("findall", 4): findall,
    ("catch", 3): catch,
    ("aggregate_all", 3): aggregate_all,
    ("bagof", 3): bagof,
    ("setof", 3): bagof,
    ("with_output_to", 2): wrapped,
    ("with_mutex", 2): wrapped,
    ("limit", 2): wrapped,
    ("offset", 2): wrapped,
    ("call_nth", 2): wrapped,
    ("distinct", 2): wrapped,
    ("call_with_time_limit", 2): wrapped,
    ("catch_with_backtrace", 3): lambda tree, branch, goal: _in_place(tree, branch, goal, 0),
    ("call_cleanup", 2): cleanup,
    ("setup_call_cleanup", 3): cleanup,
}


def _in_place(tree: Stepper, branch: Branch, goal: Struct, *positions: int) -> None:
    _emit(tree, branch, goal, _entered(tree, branch, goal, *positions))


def _entered(tree: Stepper, branch: Branch, goal: Struct, *positions: int) -> Arguments:
    args: Arguments = [*map(tree.store.expose, goal.args)]
    bodies = {at: called_body(tree, goal.args[at]) for at in positions}
    for at, body in bodies.items():
        if body is not None:
            args[at], _ = inside(tree, branch, body)
    return args


def _emit(tree: Stepper, branch: Branch, goal: Struct, args: Arguments) -> None:
    tree.emit(branch, [Meta(goal.name, args)])
    tree.advance(branch, "keep", branch.rest)
