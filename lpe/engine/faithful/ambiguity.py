"""Static goals with far too many answers, of which only the first is meant.

A parser that lacks some cuts reads an object program in thousands of ways. None may be dropped, but
only the first is worth compiling. The others are left to a version that knows nothing of the text:

    (   Tree = [up, down]
    ;   Text = "+-", call_nth(parse(Text, Tree), Nth), Nth > 1
    )
"""

from __future__ import annotations

from lpe.engine.code import equation
from lpe.engine.faithful.alternatives import Alternative, of_answers
from lpe.engine.faithful.branches import Branch
from lpe.engine.faithful.search import Search
from lpe.engine.faithful.steps import Stepper
from lpe.engine.record import Proof
from lpe.terms import CallableTerm, Int, Struct, Term, Var, rename, struct, variables, variant_key

MANY, LARGE = 8, 16
"""The answers, and the symbols that the first must add to the goal. Others are a plain table."""


def first_of_many(
    searcher: Search, goal: CallableTerm, answers: list[Term] | None, joined: bool
) -> tuple[Term, Proof] | None:
    """The first answer of such a goal, after a search for its `answers`. If that found them all,
    they are too many only if the goal is `joined` with code that each of them would copy."""
    context, store = searcher.context, searcher.store
    if context.probing or context.wakeups or not (searcher.found[MANY:] or context.ambiguous):
        return None
    asked = store.resolve(goal)
    # With no text to forget, the version for the others would be this one.
    has_text = type(asked) is Struct and any(arg.ground for arg in asked.args)
    if not has_text or not all(map(store.is_fresh, variables(asked))):
        return None
    made = [answer.size - asked.size for answer in searcher.found]
    too_many = answers is None or (joined and sum(made) > context.meter.input_size)
    if len(made) > MANY and made[0] >= LARGE and too_many:
        context.ambiguous[variant_key(asked)] = searcher.found[0], searcher.proofs[0]
    first = context.ambiguous.get(variant_key(asked)) if too_many else None
    return first if context.database.is_library(("call_nth", 2)) else None


def first_and_others(
    tree: Stepper, branch: Branch, goal: CallableTerm, first: tuple[Term, Proof]
) -> list[Alternative]:
    args = [tree.store.resolve(arg) for arg in goal.args]
    general = [tree.store.expose(Var()) if arg.ground else arg for arg in args]
    pairs = zip(general, args, strict=True)
    tree.emit(branch, [equation(var, arg) for var, arg in pairs if arg.ground])
    nth, site = Var("Nth"), branch.literal.site
    others = [struct("call_nth", struct(goal.name, *general), nth), struct(">", nth, Int(1))]
    return [
        *of_answers(goal, [rename(first[0])], [first[1]]),
        Alternative(None, [(each, site) for each in others], label="others"),
    ]
