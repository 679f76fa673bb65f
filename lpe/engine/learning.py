"""What a residual test leaves behind when it succeeds, and when it fails."""

from __future__ import annotations

from contextlib import suppress

from lpe.engine.code import Code
from lpe.engine.context import Context
from lpe.engine.store import Store, Unsolved
from lpe.program.builtins.kinds import ANY, TYPE_TESTS
from lpe.program.rules import symbol
from lpe.terms import CallableTerm, Struct, Term, Var, indicator


def learn_success(context: Context, store: Store, goal: CallableTerm) -> None:
    key = indicator(goal)
    builtin = context.database.builtin(key)
    if builtin is None:
        return
    for arg, kind in zip(goal.args, builtin.kinds_after, strict=False):
        store.narrow(arg, kind)
    if key == ("==", 2):
        _identical(store, *goal.args)
    elif key == ("\\=", 2) and not context.wakeups:
        _apart(store, *goal.args)


def learn_failure(context: Context, store: Store, condition: Code) -> None:
    if len(condition) != 1 or type(test := condition[0]) is not Struct:
        return
    key = indicator(test)
    if key == ("=", 2) and not context.wakeups:
        _apart(store, *test.args)
    elif key == ("\\==", 2) and all(_all_run_time(store, arg) for arg in test.args):
        _identical(store, *test.args)
    elif key[1] == 1 and test.name in TYPE_TESTS and context.database.is_library(key):
        store.narrow(test.args[0], ANY & ~TYPE_TESTS[test.name])


def _all_run_time(store: Store, term: Term) -> bool:
    return term.ground or (type(term) is Var and not store.is_fresh(term))


def _identical(store: Store, left: Term, right: Term) -> None:
    mark, held = store.mark(), False
    # A variable that equals a term does not hold that very term.
    left, right = (Struct(t.name, t.args) if type(t) is Struct else t for t in (left, right))
    with suppress(Unsolved):
        held = store.unify(left, right) is not None
    if not held:
        store.undo(mark)


def _apart(store: Store, left: Term, right: Term) -> None:
    """Two terms do not unify. If one is as general as its symbol allows, the other never will
    have that symbol. It may still be unbound, under a constraint."""
    var, term = (left, right) if type(left) is Var else (right, left)
    if type(var) is not Var or store.is_fresh(var) or type(term) is Var:
        return
    args = term.args if type(term) is Struct else ()
    if len(set(args)) == len(args) and all(type(a) is Var and store.is_fresh(a) for a in args):
        store.exclude(var, symbol(term))
