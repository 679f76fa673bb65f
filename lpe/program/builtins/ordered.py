"""Looks for an unknown key in a static ordered set or tree.

SWI-Prolog does a dozen `==` in the time of one `@<`, so among few keys a search by order loses.
"""

from __future__ import annotations

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import Args, equal, if_then_else, proper_list
from lpe.program.builtins.lists import sort_terms
from lpe.program.knowledge import Knowledge
from lpe.terms import FAIL, TRUE, Atom, Indicator, Struct, Term, arguments

_MOST_KEYS = 32


def _chain(key: Term, cases: list[tuple[Term, Term]], knowledge: Knowledge) -> Term | None:
    """None unless the keys are in order: the library may miss one that is not."""
    keys = [each for each, _ in cases]
    if not all(each.ground for each in keys) or sort_terms(keys, "@<", knowledge) != keys:
        return None
    goal: Term = FAIL
    for each, then in reversed(cases):
        goal = if_then_else(Struct("==", (key, each)), then, goal)
    return goal


def _ord_memberchk(args: Args, knowledge: Knowledge) -> Term | None:
    items = None if args[0].ground else proper_list(args[1])
    if not items or len(items) > _MOST_KEYS:
        return None
    return _chain(args[0], [(item, TRUE) for item in items], knowledge)


def _get_assoc(args: Args, knowledge: Knowledge) -> Term | None:
    key, tree, value = args
    if key.ground:
        return None
    cases: list[tuple[Term, Term]] = []
    above: list[Args] = []
    while (above or tree is not Atom("t")) and len(cases) + len(above) <= _MOST_KEYS:
        if node := arguments(tree, "t", 5):
            above.append(node)
            tree = node[3]
        elif tree is Atom("t"):
            found, held, _, _, tree = above.pop()
            cases.append((found, equal(value, held)))
        else:
            return None
    return None if above or tree is not Atom("t") else _chain(key, cases, knowledge)


EVALUATORS: dict[Indicator, Evaluator] = {
    ("ord_memberchk", 2): _ord_memberchk,
    ("get_assoc", 3): _get_assoc,
}
