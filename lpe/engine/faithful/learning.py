"""What a residual test leaves behind when it succeeds, and when it fails."""

from __future__ import annotations

from contextlib import suppress

from lpe.engine.code import Code
from lpe.engine.context import Context
from lpe.engine.store import Store, Unsolved
from lpe.program.knowledge import TYPE_TESTS, kinds_after, ruled_out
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
        store.narrow(test.args[0], kinds_after(test.name, holds=False))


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
    if excluded := ruled_out(left, right, store):
        store.exclude(*excluded)
