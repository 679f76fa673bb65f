"""Unfolds a goal in a scope of its own, whose bindings do not flow on."""

from __future__ import annotations

from lpe.engine.code import Code
from lpe.engine.faithful.branches import Branch, prepend
from lpe.engine.faithful.steps import Stepper
from lpe.engine.origins import Traced
from lpe.engine.record import BodyLiteral, Step
from lpe.program.control import confine_cuts
from lpe.terms import TRUE, Struct, Term, Var, conjuncts, substitute, variables


def called_body(tree: Stepper, goal: Term) -> Term | None:
    body = tree.context.called(Struct("call", (goal,)), tree.store)
    return body and confine_cuts(body)


def inside(
    tree: Stepper, branch: Branch, body: Term, live: Term = TRUE, kept: bool = False
) -> tuple[Code, Term]:
    """The code for a goal in a scope of its own, and what it makes of `live`. The `X` of
    `findall(X, p(X), L), q(X)` is fresh again for `q/1`, so the scope gets a new variable.
    `kept`: `live` will be used itself, and not a copy, so a part that a variable holds is named."""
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
        live = tree.store.identities.named(live) if kept else live
    else:
        live = Var()
    tree.store.undo(mark)
    return inner.code, live
