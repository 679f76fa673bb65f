"""What lpe knows of SWI-Prolog's own predicates, and when their results are certain."""

from lpe.program.builtins.arithmetic import VOLATILE
from lpe.program.builtins.builtin import Builtin, Evaluator, Hazard
from lpe.program.builtins.control import aggregate_solutions, grouped_solutions
from lpe.program.builtins.dicts import BLIND_TO_LAYOUT, shows_dicts
from lpe.program.builtins.expressions import expression_kind, may_raise, partial_evaluate
from lpe.program.builtins.hazards import calls_unknown, runs_hooks, sees_its_caller
from lpe.program.builtins.table import ASSUMED_FLAGS, home, is_protected, lookup
from lpe.syntax.reserved import RESERVED

__all__ = [
    "ASSUMED_FLAGS",
    "BLIND_TO_LAYOUT",
    "RESERVED",
    "VOLATILE",
    "Builtin",
    "Evaluator",
    "Hazard",
    "aggregate_solutions",
    "calls_unknown",
    "expression_kind",
    "grouped_solutions",
    "home",
    "is_protected",
    "lookup",
    "may_raise",
    "partial_evaluate",
    "runs_hooks",
    "sees_its_caller",
    "shows_dicts",
]
