"""A forward walk over a body, which drops what earlier goals have made needless.

    integer(X), Y = f(X), ( var(X) -> a ; b(Y) )        integer(X), b(f(X))

`lpe.residual.modes` repeats it until the modes of all calls are stable. A pass that needs to know
what is certain at each goal extends `Simplifier`, and overrides the method for that kind of goal.
"""

from lpe.residual.simplifier.blocks import Block, Mentions
from lpe.residual.simplifier.control import Simplifier
from lpe.residual.simplifier.goals import Successes

__all__ = ["Block", "Mentions", "Simplifier", "Successes"]
