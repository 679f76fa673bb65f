"""A strategy with other parts, which are given as values or by name, as in `depth:3`."""

from __future__ import annotations

import copy
from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from typing import Any

from lpe.engine.budget import Budget
from lpe.engine.protocols import UnfoldingRule
from lpe.errors import LpeError
from lpe.residual.passes import PASSES, Rewrite, name_of
from lpe.strategies import (
    default,
    user_defined,
)
from lpe.strategies import unfolding as rules
from lpe.strategies.registry import AXES
from lpe.strategies.strategy import Strategy
from lpe.strategies.whistles import Against, Both, Criterion

WHISTLES = ("order", "local", "whistle")


def part(axis: str, spec: Any) -> Any:
    """The part for `depth`, `depth:3`, `mixtus:maxrec=3`, `embedding+size` or `mine.py:name`.
    Anything but a string is taken to be a part already."""
    if axis not in AXES:
        raise LpeError(f"there is no axis {axis}; there are {', '.join(AXES)}")
    whistles = axis in WHISTLES
    if axis == "search":
        text = {"True": "on", "False": "off"}.get(str(spec), str(spec))
        return _named(axis, f"on:{text}" if _is_count(text) else text)
    if isinstance(spec, str) and (axis == "against" or not user_defined.names_file(spec)):
        found = [_named(axis, name) for name in (spec.split("+") if whistles else [spec])]
        if len(found) > 1 and not all(isinstance(each, Criterion) for each in found):
            raise LpeError(f"{spec}: the patient whistle cannot be combined with another")
        return reduce(Both, found)
    given = user_defined.load(spec) if isinstance(spec, str) else spec
    if whistles:
        return given if isinstance(given, default.Patient) else user_defined.as_whistle(given)
    if not (isinstance(given, UnfoldingRule) if axis == "unfold" else callable(given)):
        raise LpeError(f"{spec} is not a part for the axis {axis}")
    return given


def _named(axis: str, spec: str) -> Any:
    name, *arguments = spec.strip().split(":")
    if name not in AXES[axis]:
        raise LpeError(f"the axis {axis} has no part {name}; it has {', '.join(AXES[axis])}")
    chosen = AXES[axis][name]
    parameters, values = chosen.parameters, {}
    for position, argument in enumerate(arguments):
        key, _, value = argument.rpartition("=")
        key = key or "".join(list(parameters)[position : position + 1])
        if key not in parameters or not _is_count(value):
            takes = f"whole numbers for {', '.join(parameters)}" if parameters else "no parameters"
            raise LpeError(f"{spec}: {name} takes {takes}")
        values[key] = type(parameters[key])(int(value))
    return chosen.make(**values)


def vary(strategy: Strategy, without: Iterable[str] = (), **axes: Any) -> Strategy:
    """The strategy with some axes replaced, and the passes in `without` switched off.

    A named unfolding rule keeps the old one's whistle, and `local` and `whistle` go before
    `order`. An axis given as None stays as it is.
    """
    parts = {axis: part(axis, spec) for axis, spec in axes.items() if spec is not None}
    if (order := parts.pop("order", None)) is not None:
        parts = {"local": order, "whistle": order} | parts
    local, scope, search = (parts.pop(axis, None) for axis in ("local", "against", "search"))
    rule = parts.get("unfold", strategy.unfold)
    named = isinstance(axes.get("unfold"), str) and not user_defined.names_file(axes["unfold"])
    if named and isinstance(rule, rules.Watched) and isinstance(strategy.unfold, rules.Watched):
        rule = replace(rule, whistle=strategy.unfold.whistle)
    if local is not None:
        rule = _with_whistle(rule, local, chosen="unfold" in parts)
    if search is not None:
        rule = altered(rule, search=search)
    varied = replace(strategy, **parts | {"unfold": rule}, passes=_passes(strategy, without))
    return varied if scope is None else _against(varied, scope)


def _with_whistle(rule: UnfoldingRule, whistle: Criterion, chosen: bool) -> UnfoldingRule:
    if isinstance(rule, rules.Watched):
        return altered(rule, whistle=whistle)
    switches = rule.lookahead, rule.rightward, rule.search
    # In a preset these two do the whistle's job, and would leave it nothing to do.
    if not chosen and type(rule) in (default.StaticControl, rules.OneStep):
        return rules.Determinate(whistle, *switches)
    return rules.Whistled(whistle, *switches, rule)


def altered(rule: UnfoldingRule, **attributes: object) -> UnfoldingRule:
    """As `dataclasses.replace`, for a user's rule may be no dataclass."""
    other = copy.copy(rule)
    for name, value in attributes.items():
        object.__setattr__(other, name, value)
    return other


def _passes(strategy: Strategy, without: Iterable[str]) -> tuple[str | Rewrite, ...]:
    off = [without] if isinstance(without, str) else list(without)
    for name in off:
        if name not in (*PASSES, *map(name_of, strategy.passes), "all"):
            raise LpeError(f"there is no pass {name}; there are {', '.join(PASSES)}, or all")
    return tuple(each for each in strategy.passes if name_of(each) not in off and "all" not in off)


def _against(strategy: Strategy, scope: str) -> Strategy:
    def scoped(whistle: Any) -> Any:
        whistle = whistle.criterion if isinstance(whistle, Against) else whistle
        wraps = isinstance(whistle, Criterion) and scope != "ancestors"
        return Against(whistle, scope) if wraps else whistle

    rule = strategy.unfold
    if isinstance(rule, rules.Watched):
        rule = replace(rule, whistle=scoped(rule.whistle))
    elif scope != "ancestors" and not isinstance(strategy.whistle, Criterion):
        raise LpeError(f"against {scope} needs an order: this strategy chooses its own ancestors")
    return replace(strategy, unfold=rule, whistle=scoped(strategy.whistle))


def vary_budget(budget: Budget, settings: Iterable[str]) -> Budget:
    """The budget with bounds replaced by settings such as `steps=1000`."""
    for setting in settings:
        kind, _, value = setting.partition("=")
        if kind not in vars(budget) or not _is_count(value):
            kinds = ", ".join(vars(budget))
            raise LpeError(f"a budget is KIND=N, with a whole number for one of {kinds}: {setting}")
        budget = replace(budget, **{kind: int(value)})
    return budget


def _is_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 19
