"""Looks for an unknown key in a static ordered set or tree.

SWI-Prolog does a dozen `==` in the time of one `@<`, so among few keys a search by order loses.
"""

from __future__ import annotations

from lpe.program.builtins.builtin import Evaluator
from lpe.program.builtins.goals import Args, equal, if_then_else, proper_list
from lpe.program.builtins.lists import sort_terms
from lpe.program.knowledge import Knowledge
from lpe.syntax.reserved import RESERVED
from lpe.terms import FAIL, TRUE, Atom, Indicator, Struct, Term, Var, arguments, conjoin, make_list

_FEW_KEYS, _MOST_TESTS, _MOST_KEYS = 16, 32, 500


def _lookup(key: Term, rows: list[Args], value: Term, knowledge: Knowledge) -> Term | None:
    """None unless the keys are in order: the library may miss one that is not."""
    keys = [each for each, _ in rows]
    if not all(each.ground for each in keys) or sort_terms(keys, "@<", knowledge) != keys:
        return None
    table = make_list(Struct("-", row) for row in rows)
    if len(rows) > _FEW_KEYS and table.ground and Struct not in map(type, keys):
        # The passes make facts of this list.
        row = Struct("-", (key, found := Var("Found")))
        lookup = Struct(RESERVED + "memberchk", (row, table))
        return conjoin([Struct("atomic", (key,)), lookup, equal(value, found)])
    goal: Term = FAIL
    for each, held in reversed(rows):
        goal = if_then_else(Struct("==", (key, each)), equal(value, held), goal)
    return goal if len(rows) <= _MOST_TESTS else None


def _ord_memberchk(args: Args, knowledge: Knowledge) -> Term | None:
    items = None if args[0].ground else proper_list(args[1])
    if not items or len(items) > _MOST_KEYS:
        return None
    return _lookup(args[0], [(item, TRUE) for item in items], TRUE, knowledge)


def _get_assoc(args: Args, knowledge: Knowledge) -> Term | None:
    key, tree, value = args
    if key.ground:
        return None
    cases: list[Args] = []
    above: list[Args] = []
    while (above or tree is not Atom("t")) and len(cases) + len(above) <= _MOST_KEYS:
        if node := arguments(tree, "t", 5):
            above.append(node)
            tree = node[3]
        elif tree is Atom("t"):
            found, held, _, _, tree = above.pop()
            cases.append((found, held))
        else:
            return None
    return None if above or tree is not Atom("t") else _lookup(key, cases, value, knowledge)


EVALUATORS: dict[Indicator, Evaluator] = {
    ("ord_memberchk", 2): _ord_memberchk,
    ("get_assoc", 3): _get_assoc,
}
