"""Has a chain of unifications with constants test with `==`, which needs no choice point.

An unbound key is first bound as the chain would have bound it:

    ( K = a -> A            ( nonvar(K) -> true ; K = a -> true ; K = b -> true ; true ),
    ; K = b -> B            ( K == a -> A
    ; C )                   ; K == b -> B
                            ; C )
"""

from __future__ import annotations

from lpe.engine.code import Code, If, Instruction
from lpe.engine.origins import inheriting
from lpe.program.knowledge import NONVAR
from lpe.residual.known import Known
from lpe.residual.matching import is_chain
from lpe.residual.predicates import constructs_in, sides, variables_in
from lpe.residual.simplifier import Block, Simplifier
from lpe.terms import Constant, Struct, Var

SHORTEST = 3
"""The links from which the first test pays."""


class IdentityTests(Simplifier):
    def applies_to(self, body: Code) -> bool:
        if is_chain(body):  # It will be `=>` rules, with an index.
            return False
        tests = (each for each in constructs_in(body) if type(each) is If)
        return any(map(_has_key, (goal for test in tests for goal in test.condition)))

    def conditional(self, test: If, known: Known, block: Block) -> bool:
        links, rest = [], list[Instruction]([test])
        while len(rest) == 1 and type(link := rest[0]) is If and not link.soft:
            if not link.condition or not all(map(_has_key, link.condition)):
                break
            links.append(link)
            rest = link.otherwise
        keys = variables_in([goal for link in links for goal in link.condition])
        unsure = [key for key in keys if not known.within(known.current(key), NONVAR)]
        pays = len(links) >= SHORTEST and len(unsure) < len(links)
        if not unsure or not pays or any(map(known.is_fresh, unsure)):
            condition = [
                _as_test(goal) if _is_bound(goal, known) else goal for goal in test.condition
            ]
            return super().conditional(
                test._replace(condition=inheriting(condition, test.condition)), known, block
            )
        binding: Code = []
        for link in reversed(links):
            binding = [If(link.condition, [], binding)]
            condition = inheriting([*map(_as_test, link.condition)], link.condition)
            rest = [If(condition, link.then, inheriting(rest, link.otherwise))]
        first = If([Struct("nonvar", (key,)) for key in unsure], [], binding)
        plain = Simplifier(self.residual, self.successes)
        block.out += plain.block([first], known, block, rest)[0]
        code, succeeds = self.block(rest, known, block)
        block.out += code
        return succeeds


def _has_key(goal: Instruction) -> bool:
    pair = sides(goal)
    return pair is not None and type(pair[0]) is Var and isinstance(pair[1], Constant)


def _is_bound(goal: Instruction, known: Known) -> bool:
    pair = sides(goal)
    return pair is not None and _has_key(goal) and known.within(known.current(pair[0]), NONVAR)


def _as_test(goal: Instruction) -> Instruction:
    assert type(goal) is Struct
    return Struct("==", goal.args)
