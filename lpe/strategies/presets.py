"""Strategies by name. `PRESETS`, `DESCRIPTIONS`, `AXES`, `part` and `vary` are loaded on first
use, so that a run with the default strategy does not pay for the others."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lpe import strategies
from lpe.errors import LpeError
from lpe.strategies.default import MsgFromTheTop, OnDemand, OpenLists, Patient, StaticControl
from lpe.strategies.strategy import Strategy

if TYPE_CHECKING:
    from lpe.strategies.catalogue import AXES as AXES
    from lpe.strategies.catalogue import DESCRIPTIONS as DESCRIPTIONS
    from lpe.strategies.catalogue import PRESETS as PRESETS
    from lpe.strategies.catalogue import part as part
    from lpe.strategies.catalogue import vary as vary
else:

    def __getattr__(name):
        if name not in ("AXES", "DESCRIPTIONS", "PRESETS", "part", "vary"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(strategies, name)


DEFAULT = Strategy(
    unfold=StaticControl(),
    whistle=Patient(),
    generalize=MsgFromTheTop(),
    fold=OpenLists(),
    split=OnDemand(),
)

MAIN = ("default", "classic", "open-embedding", "conjunctive", "mixtus", "depth", "none")
"""The presets that are graded when none is named."""


def as_strategy(spec: object) -> Strategy:
    """The strategy for a preset's name, for `mine.py:name`, or for a lone whistle or order."""
    if isinstance(spec, Strategy):
        return spec
    if spec == "default":
        return DEFAULT
    from lpe.strategies import catalogue, own

    if not isinstance(spec, str):
        return catalogue.around(spec)
    if own.names_file(spec):
        found = own.load(spec)
        return found if isinstance(found, Strategy) else catalogue.around(found)
    if spec not in catalogue.PRESETS:
        names = ", ".join(catalogue.PRESETS)
        raise LpeError(f"there is no strategy {spec}; give one of {names}, or FILE.py:NAME")
    return catalogue.PRESETS[spec]
