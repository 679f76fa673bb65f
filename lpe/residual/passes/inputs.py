"""Has a condition look at its inputs before it builds its outputs.

    token([open|Ts]) --> "(", !, ...

    ( Out = [open|Ts], In = [40|Rest] -> ... )        ( In = [40|Rest], Out = [open|Ts] -> ... )

Most conditions of such a chain fail, and each would first build a term and then undo it.
"""

from __future__ import annotations

from lpe.engine.code import Code, If
from lpe.engine.origins import inheriting
from lpe.program.knowledge import NONVAR
from lpe.residual.known import Known
from lpe.residual.predicates import constructs_in, leading_equations
from lpe.residual.simplifier import Block, Simplifier
from lpe.terms import Term, variables


class InputsFirst(Simplifier):
    def applies_to(self, body: Code) -> bool:
        tests = (each for each in constructs_in(body) if type(each) is If)
        return any(len(leading_equations(test.condition)) > 1 for test in tests)

    def conditional(self, test: If, known: Known, block: Block) -> bool:
        code, count = test.condition, len(leading_equations(test.condition))
        inputs, outputs, built = Code(), Code(), set[Term]()
        for goal, pair in zip(code, leading_equations(code), strict=False):
            bound = all(known.within(known.current(side), NONVAR) for side in pair)
            # After `Out = c(0)`, `In = w(Out)` compares two terms. Before it, it makes them one.
            if bound and built.isdisjoint(variables(*pair)):
                inputs.append(goal)
            else:
                outputs.append(goal)
                built.update(pair)
        condition = inheriting(inputs + outputs + code[count:], code)
        return super().conditional(test._replace(condition=condition), known, block)
