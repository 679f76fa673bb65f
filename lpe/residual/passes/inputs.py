"""Has a condition look at its inputs before it builds its outputs.

    token([open|Ts]) --> "(", !, ...

    ( Out = [open|Ts], In = [40|Rest] -> ... )        ( In = [40|Rest], Out = [open|Ts] -> ... )

Most conditions of such a chain fail, and each would first build a term and then undo it.
"""

from __future__ import annotations

from lpe.engine.code import Code, If, Instruction
from lpe.engine.origins import inheriting
from lpe.program.knowledge import NONVAR
from lpe.residual.known import Known
from lpe.residual.predicates import constructs_in, leading_equations, sides
from lpe.residual.simplifier import Block, Simplifier


class InputsFirst(Simplifier):
    def applies_to(self, body: Code) -> bool:
        tests = (each for each in constructs_in(body) if type(each) is If)
        return any(len(leading_equations(test.condition)) > 1 for test in tests)

    def conditional(self, test: If, known: Known, block: Block) -> bool:
        def is_output(goal: Instruction) -> bool:
            return not all(known.within(known.current(side), NONVAR) for side in sides(goal) or ())

        code, count = test.condition, len(leading_equations(test.condition))
        condition = inheriting(sorted(code[:count], key=is_output) + code[count:], code)
        return super().conditional(test._replace(condition=condition), known, block)
