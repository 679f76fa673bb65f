"""lpe: a partial evaluator for Prolog."""

from __future__ import annotations

import sys
from importlib import import_module

TYPE_CHECKING = False  # Importing typing here would delay the command's handling of Ctrl-C.
if TYPE_CHECKING:
    from typing import Any

# Imported on first use, so that the command line does not pay for notebooks and plots.
_HOMES = {
    "specialize": "lpe.api.specialization",
    "Specialization": "lpe.api.specialization",
    "load_program": "lpe.swi.programs",
    "parse_program": "lpe.swi.programs",
    "check": "lpe.swi",
    "LpeError": "lpe.errors",
    "Alarm": "lpe.engine.record",
    "Budget": "lpe.engine.budget",
    "Strategy": "lpe.strategies.strategy",
    "grade": "lpe.api.grading",
    "sld_tree": "lpe.api.trees",
    "workbench": "lpe.api.interactive",
    "compare": "lpe.api.interactive",
    "manual": "lpe.api.interactive",
    "annotate": "lpe.api.offline",
    "cogen": "lpe.api.offline",
    "split": "lpe.api.offline",
    "adapt": "lpe.api.adaptive",
    "AdaptiveSession": "lpe.api.adaptive",
    "load_ipython_extension": "lpe.jupyter.magics",
}
__all__ = [name for name in _HOMES if name != "load_ipython_extension"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'lpe' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return list(__all__)


if "IPython" in sys.modules:
    import_module("lpe.views.display").register_formatters()
