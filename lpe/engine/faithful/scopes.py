"""Goals inside other goals: negation, `catch/3`, the all-solutions built-ins and a few wrappers.

Each is solved now if a static search can do that. Otherwise its goal is unfolded in a scope of its
own, whose bindings do not flow on.
"""

from __future__ import annotations

from itertools import pairwise

from lpe.engine.code import Code, If, Instruction, Meta, blocks, equation
from lpe.engine.faithful.alternatives import MOST_ROWS, search
from lpe.engine.faithful.branches import Branch, prepend
from lpe.engine.faithful.learning import learn_failure
from lpe.engine.faithful.search import Search
from lpe.engine.faithful.steps import Stepper
from lpe.engine.origins import Traced
from lpe.engine.record import BodyLiteral, Step
from lpe.program.builtins.goals import existential
from lpe.program.control import confine_cuts, if_then_else
from lpe.terms import (
    FAIL,
    NIL,
    TRUE,
    CallableTerm,
    Struct,
    Term,
    Var,
    conjoin,
    conjuncts,
    indicator,
    make_list,
    substitute,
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
    code: Code = _inside(tree, branch, body)[0] if outcome is None else [] if outcome else [FAIL]
    store.undo(mark)
    if not code:
        return tree.fail(branch)
    if code != [FAIL]:
        tree.emit(branch, [If(code, [FAIL], [])])
        learn_failure(tree.context, store, code)
    tree.advance(branch, "evaluate" if code == [FAIL] else "keep", branch.rest)


def findall(tree: Stepper, branch: Branch, goal: Struct) -> None:
    template, generator, result = goal.args
    searcher = search(tree.context, tree.store)
    if (known := searcher.findall(goal)) is not None:
        tree.replace(branch, known)
        branch.step.proofs = searcher.proofs
        return None
    if (body := _body(tree, generator)) is None:
        return tree.keep(branch)
    if (listed := _row_by_row(tree, branch, template, body)) is not None:
        tree.store.identities.forget()
        return tree.replace(branch, equation(result, listed))
    code, collected = _inside(tree, branch, body, template)
    _emit(tree, branch, goal, [collected, code, tree.store.expose(result)])


def _row_by_row(tree: Stepper, branch: Branch, template: Term, body: Term) -> Var | None:
    """Where each row of a static table gives at most one answer, tests build the list:

    ( X < 8 -> L = [short|L1] ; L = L1 ),  ( X > 64 -> L1 = [long|L2] ; L1 = L2 ),  L2 = []
    """
    context, store, inner = tree.context, tree.store, branch.step.inner
    fuel = context.strategy.unfold.search
    if context.wakeups or not fuel or context.probing:
        return None
    asked = conjoin([equation(template, template), body])  # So that each case has its template.
    cases = Search(context, store, fuel, MOST_ROWS).cases(asked, MOST_ROWS, first=False)
    if cases is None or len(cases) < 2:
        return None
    lists, code = [Var("List") for _ in range(len(cases) + 1)], Code()
    for case, (whole, rest) in zip(cases, pairwise(lists), strict=True):
        row = conjoin([equation(store.resolve(asked), case.instance), *case.remaining])
        test, item = _inside(tree, branch, row, template)
        if not _only_tests(tree, test):
            branch.step.inner = inner
            return None
        numbers = {goal.args[0] for goal in test if type(goal) is Struct and goal.name == "is"}
        if not numbers.issuperset(variables(item)):
            test.append(Struct("copy_term", (item, item := Var("Copy"))))
        code.append(If(test, [equation(whole, make_list([item], rest))], [equation(whole, rest)]))
    store.expose(make_list(lists))
    tree.emit(branch, [*code, equation(lists[-1], NIL)])
    return lists[0]


def _only_tests(tree: Stepper, code: Code) -> bool:
    """Whether it has one answer at most, and binds only variables of its own."""
    for each in code:
        if type(each) is If and not each.soft:
            tests = all(_only_tests(tree, block) for block in blocks(each))
        elif isinstance(each, CallableTerm):
            builtin = tree.context.database.builtin(indicator(each))
            output = each.args[0] if indicator(each) == ("is", 2) else None
            own = type(output) is Var and tree.store.is_fresh(output)
            tests = builtin is not None and builtin.semidet and (own or not builtin.binds)
        else:
            tests = False
        if not tests:
            return False
    return True


def catch(tree: Stepper, branch: Branch, goal: Struct) -> None:
    if search(tree.context, tree.store).answers(goal, TRUE, 1) is not None:
        return tree.replace(branch, Struct("call", goal.args[:1]))
    _, catcher, handler = map(tree.store.resolve, goal.args)
    may_wake = not (type(catcher) is Var and tree.store.is_fresh(catcher))
    args = _entered(tree, branch, goal, 0, 2)
    # SWI-Prolog 9 runs a built-in at the start of the handler before the goals that the ball wakes.
    code = args[2]
    if may_wake and isinstance(code, list) and code and not _starts_alike(code[0], handler):
        args[2] = [Meta("call", [code])]
    _emit(tree, branch, goal, args)


def _starts_alike(first: Instruction, body: Term) -> bool:
    return isinstance(first, CallableTerm) and symbol(first) == symbol(conjuncts(body)[0])


def aggregate_all(tree: Stepper, branch: Branch, goal: Struct) -> None:
    if not _is_collected(tree, branch, goal):
        _in_place(tree, branch, goal, 1)


def _is_collected(tree: Stepper, branch: Branch, goal: Struct) -> bool:
    searcher = search(tree.context, tree.store)
    if (known := searcher.collected(goal)) is not None:
        tree.replace(branch, known)
        branch.step.proofs = searcher.proofs
    return known is not None


def bagof(tree: Stepper, branch: Branch, goal: Struct) -> None:
    """The answers are grouped by the goal's free variables, in order of occurrence. The code may
    have others, so these go along, and `lpe.residual.clauses` hides the rest."""
    if _is_collected(tree, branch, goal):
        return None
    template, generator, result = map(tree.store.resolve, goal.args)
    bound, generator = existential(generator)
    tree.store.expose(goal)
    if (body := _body(tree, generator)) is None:
        return tree.keep(branch)
    hidden = set(variables(template, *bound))
    free = Struct("free", tuple(var for var in variables(generator) if var not in hidden))
    code, _ = _inside(tree, branch, body)
    _emit(tree, branch, goal, [template, code, result, Struct("bound", tuple(bound)), free])


def wrapped(tree: Stepper, branch: Branch, goal: Struct) -> None:
    """The wrapper calls its goal once, and sees only its answers and effects."""
    modes = tree.context.database.modes(goal)
    _in_place(tree, branch, goal, *(at for at, mode in enumerate(modes) if mode == 0))


def cleanup(tree: Stepper, branch: Branch, goal: Struct) -> None:
    """The handler runs when the goal's last choice point goes, which unfolding may change. So only
    a goal that is written to leave none is entered, and `once/1` keeps it so. A goal that a
    binding wakes may leave one anywhere."""
    at = tree.context.database.modes(goal).index(0, goal.name != "call_cleanup")
    body = _body(tree, goal.args[at])
    if tree.context.wakeups or not (body and _leaves_no_choice(tree, tree.store.resolve(body))):
        return tree.keep(branch)
    args: Arguments = [*map(tree.store.expose, goal.args)]
    args[at] = [Meta("once", [_inside(tree, branch, body)[0]])]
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
    ("call_cleanup", 2): cleanup,
    ("setup_call_cleanup", 3): cleanup,
}


def _in_place(tree: Stepper, branch: Branch, goal: Struct, *positions: int) -> None:
    _emit(tree, branch, goal, _entered(tree, branch, goal, *positions))


def _entered(tree: Stepper, branch: Branch, goal: Struct, *positions: int) -> Arguments:
    args: Arguments = [*map(tree.store.expose, goal.args)]
    bodies = {at: _body(tree, goal.args[at]) for at in positions}
    for at, body in bodies.items():
        if body is not None:
            args[at], _ = _inside(tree, branch, body)
    return args


def _body(tree: Stepper, goal: Term) -> Term | None:
    body = tree.context.called(Struct("call", (goal,)), tree.store)
    return body and confine_cuts(body)


def _emit(tree: Stepper, branch: Branch, goal: Struct, args: Arguments) -> None:
    tree.emit(branch, [Meta(goal.name, args)])
    tree.advance(branch, "keep", branch.rest)


def _inside(tree: Stepper, branch: Branch, body: Term, live: Term = TRUE) -> tuple[Code, Term]:
    """The code for a goal in a scope of its own, and what it makes of `live`. The `X` of
    `findall(X, p(X), L), q(X)` is fresh again for `q/1`, so the scope gets a new variable."""
    body, live = map(tree.store.resolve, (body, live))
    own = {var: Var(var.name) for var in variables(body, live) if tree.store.is_fresh(var)}
    body, live = substitute(body, own), substitute(live, own)
    literal, inner, mark = branch.literal, branch.fork(), tree.store.mark()
    inner.nested, inner.until = True, (BodyLiteral(live, None, None), None)
    goals = [(goal, literal.site) for goal in conjuncts(body)]
    inner.resolvent = prepend(goals, literal.parent, inner.until)
    inner.step = Step(inner.resolvent)
    inner.code = Traced([], [inner.step])
    branch.step.inner += (inner.step,)
    if tree.solve(inner):
        inner.step.action, inner.step.resolvent = "done", None
        live = tree.store.resolve(live)
    else:
        live = Var()
    tree.store.undo(mark)
    return inner.code, live
