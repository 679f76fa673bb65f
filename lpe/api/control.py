"""Specialising under the strategy that the options of a command put together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lpe.api.options import AXES
from lpe.api.specialization import Specialization, specialize
from lpe.engine.budget import Budget
from lpe.program.program import Program
from lpe.terms import Term


def given_options(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def scripts(control: dict[str, Any]) -> list[str]:
    """The strategy files that the options may name, which no output must overwrite."""
    return [spec.partition(".py:")[0] + ".py" for spec in map(str, control.values())]


def controlled(
    program: Program,
    goals: Sequence[Term | str],
    control: dict[str, Any],
    **settings: Any,
) -> Specialization:
    """`settings` are further keywords of `specialize`."""
    from lpe.strategies import registry, user_defined, varying

    budget = varying.vary_budget(Budget(), control.get("budget", ()))
    parts = {axis: control[axis] for axis in AXES if axis in control}
    name = control.get("strategy", "default")
    without = [each for listed in control.get("without", ()) for each in listed.split(",")]
    specs = (spec for spec in (name, *parts.values()) if isinstance(spec, str))
    with user_defined.blaming(*specs):
        base = registry.starting_point(name, "pure" in control, parts)
        strategy = varying.vary(base, without, **parts)
        return specialize(program, goals, strategy, budget, **settings)
