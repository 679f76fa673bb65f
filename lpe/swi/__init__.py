"""Running programs in SWI-Prolog, through pyswip, in worker processes that can be killed.

`check` compares a residual with its original, and `measure` races programs. Below them, `loaded`
and `paired` run single queries cheaply. A `Session` is a top level that keeps its state.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lpe.swi.behaviour import Agreement, Behaviour, ObservedAnswer, compare
    from lpe.swi.checking import DEFAULT_GENERATED, check
    from lpe.swi.comparing import Pair, PairedRun, paired
    from lpe.swi.complaints import Complaint
    from lpe.swi.measuring import Measurement, measure
    from lpe.swi.report import Counterexample, Report
    from lpe.swi.running import GENERATED, GIVEN, Limits, Loaded, loaded
    from lpe.swi.session import QueryOutcome, Session, Solution
    from lpe.swi.sources import Source
    from lpe.swi.worker import SwiError, WorkerLost

__all__ = [
    "DEFAULT_GENERATED",
    "GENERATED",
    "GIVEN",
    "Agreement",
    "Behaviour",
    "Complaint",
    "Counterexample",
    "Limits",
    "Loaded",
    "Measurement",
    "ObservedAnswer",
    "Pair",
    "PairedRun",
    "QueryOutcome",
    "Report",
    "Session",
    "Solution",
    "Source",
    "SwiError",
    "WorkerLost",
    "check",
    "compare",
    "loaded",
    "measure",
    "paired",
]


def __getattr__(name: str) -> Any:
    """On first use, since `lpe specialize` needs only `programs`."""
    homes = "worker sources behaviour running comparing measuring report checking session"
    for module in homes.split() if name in __all__ else ():
        if name in (found := vars(import_module(f"lpe.swi.{module}"))):
            return found[name]
    raise AttributeError(f"module 'lpe.swi' has no attribute {name!r}")
