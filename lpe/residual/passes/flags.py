"""Takes a test to the branches that have just set its flag, as an interpreter's Booleans do.

( X < Y -> F = true ; F = false ), ( F == true -> A ; B )        ( X < Y -> A ; B )
"""

from __future__ import annotations

from lpe.engine.code import Code, If, Instruction
from lpe.engine.origins import inheriting
from lpe.program.knowledge import NOTHING_KNOWN
from lpe.residual.predicates import Residual, ends, map_blocks, map_ends, sides, size_of
from lpe.terms import FAIL, TRUE, Constant, Struct, Var, substitute

MOST_COPIED = 8
"""The goals that may be added, where several branches lead to the same code."""


def forward_flags(residual: Residual) -> None:
    for predicate in residual.predicates.values():
        predicate.body = _forwarded(predicate.body, residual)


def _forwarded(code: Code, residual: Residual) -> Code:
    out = inheriting([], code)
    for each in code:
        each = map_blocks(each, lambda block: _forwarded(block, residual))
        if out and type(out[-1]) is If and (joined := _joined(out[-1], each, residual)):
            out[-1:] = joined
        else:
            out.append(each)
    return out


def _joined(choice: If, test: Instruction, residual: Residual) -> Code | None:
    """A branch that does not decide the test gets all of it."""
    decided = {id(end): _taken(test, end, residual) for end in ends([choice])}
    taken = {key: [test] if code is None else code for key, code in decided.items()}
    added = sum(size_of(code) for code in taken.values() if code != [FAIL]) - size_of([test])
    if all(code is None for code in decided.values()) or added > MOST_COPIED:
        return None
    return map_ends([choice], lambda end: inheriting([*end, *taken[id(end)]], taken[id(end)]))


def _taken(test: Instruction, before: Code, residual: Residual) -> Code | None:
    """What is left of the test, if the constants that the code before it gives decide it."""
    pairs = filter(None, map(sides, before))
    values = {v: term for v, term in pairs if type(v) is Var and isinstance(term, Constant)}
    code, decided = [If([test], [], [FAIL]) if type(test) is Struct else test], False
    while values and len(code) == 1 and type(link := code[0]) is If and link.condition:
        goal, *others = link.condition
        if type(goal) is not Struct or not (builtin := residual.builtin(goal)):
            break
        args = tuple(substitute(arg, values) for arg in goal.args)
        if not builtin.only_computes or not all(arg.ground for arg in args):
            break
        if sides(goal):
            outcome = TRUE if args[0] == args[1] else FAIL
        elif (result := builtin.evaluate and builtin.evaluate(args, NOTHING_KNOWN)) in (TRUE, FAIL):
            outcome = TRUE if result is TRUE else FAIL
        else:
            break
        held: Code = [link._replace(condition=inheriting(others, link.condition))]
        code, decided = link.otherwise if outcome is FAIL else held if others else link.then, True
    return code if decided else None
