"""What is graded: presets, users' strategies, points of a grid, and other specialisers."""

from __future__ import annotations

import pickle
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from lpe.errors import LpeError
from lpe.grading.fairness import on_equal_terms
from lpe.grading.snapshots import FileCopies, digest, file_digest
from lpe.strategies.registry import MAIN, PRESETS, as_strategy, starting_point
from lpe.strategies.strategy import Strategy
from lpe.strategies.user_defined import names_file
from lpe.strategies.varying import vary

OFFLINE = "offline"
UNCHANGED = "-"
"""In a grid, the value that leaves an axis as the strategy has it."""
MAX_ENTRANTS = 1000


@dataclass(frozen=True)
class Entrant:
    """A column of the table. It is a recipe, because a user's code runs only in a cell's process.

    `spec` is a preset's name or `mine.py:name`, and `axes` vary it. If either holds an object,
    both are `pickled` instead. Another specialiser has a `command`.
    """

    name: str
    spec: str = ""
    axes: dict[str, str] = field(default_factory=dict)
    command: tuple[str, ...] = ()
    pickled: bytes = field(default=b"", repr=False)
    import_path: tuple[str, ...] = field(default=(), repr=False)
    files: FileCopies = field(default_factory=FileCopies, repr=False)
    tools: dict[str, str] = field(default_factory=dict, repr=False)
    """The files that the command names, with their digests."""
    levelled: bool = False
    """It runs on equal terms with the others, and not just as `lpe specialize` would run it."""
    pure: bool = False
    """It has the pure local control, and only the sets of answers are compared."""

    @property
    def digest(self) -> str:
        parts = self.spec, self.axes, self.command, self.pickled, self.files.digest, self.tools
        return digest(*parts, *["levelled"] * self.levelled, *["pure"] * self.pure)

    def strategy(self, scratch: Path) -> Strategy:
        """Runs the user's file, if there is one."""
        sys.path += [folder for folder in self.import_path if folder not in sys.path]
        spec, axes = pickle.loads(self.pickled) if self.pickled else (self.spec, self.axes)

        def located(value: object) -> object:
            path = _file_of(value)
            return self.files.locate(path, scratch) + str(value)[len(path) :] if path else value

        varied = _varied(
            starting_point(located(spec), self.pure, axes), {a: located(v) for a, v in axes.items()}
        )
        chosen = "search" in axes or "search=" in str(axes.get("unfold"))
        return on_equal_terms(varied, search=not chosen) if self.levelled else varied


def _varied(strategy: Strategy, axes: Mapping[str, Any]) -> Strategy:
    parts = dict(axes)
    without = parts.pop("without", ())
    off = without.split("+") if isinstance(without, str) else without
    return vary(strategy, off, **parts) if axes else strategy


def _file_of(spec: object) -> str | None:
    if not isinstance(spec, str) or not names_file(spec):
        return None
    return spec.rpartition(":")[0] if ".py:" in spec else spec


def entrant(name: str, spec: object, axes: Mapping[str, object]) -> Entrant:
    """Refuses at once what can be seen to be wrong without running a user's code."""
    values = [spec, *axes.values()]
    files = FileCopies.of(path for path in map(_file_of, values) if path)
    if spec == OFFLINE:
        if axes:
            raise LpeError("the offline specialiser has no axes to vary")
        return Entrant(name, OFFLINE)
    base = as_strategy("classic" if _file_of(spec) else spec)
    _varied(base, {axis: value for axis, value in axes.items() if not _file_of(value)})
    if all(isinstance(value, str) for value in values):
        return Entrant(name, str(spec), {a: str(v) for a, v in axes.items()}, files=files)
    import cloudpickle

    try:
        pickled = cloudpickle.dumps((spec, dict(axes)))
    except (pickle.PicklingError, TypeError) as error:
        raise LpeError(f"the strategy {name} cannot be sent to a process: {error}") from None
    return Entrant(name, pickled=pickled, import_path=tuple(sys.path), files=files)


def external(name: str, command: str) -> Entrant:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise LpeError(f"cannot read the command of {name}: {error}") from None
    if not any("{out}" in word for word in words):
        raise LpeError(f"the command of {name} must write its residual to {{out}}")
    named = [shutil.which(words[0]) or words[0], *words[1:]]
    tools = {path: found for path in named if (found := file_digest(path))}
    return Entrant(name, command=tuple(words), tools=tools)


def find_entrants(
    strategies: Iterable[object] | Mapping[str, object] = (),
    grid: Mapping[str, Sequence[object]] | None = None,
    externals: Mapping[str, str] | None = None,
    levelled: bool = False,
    pure: bool = False,
) -> list[Entrant]:
    """Each strategy at each point of the grid, and then the other specialisers.

    With no strategy, the main presets are graded; or, on a grid, `classic` is varied.
    """
    grid = {axis: [v] if isinstance(v, str) else v for axis, v in (grid or {}).items()}
    if isinstance(strategies, Mapping):
        named = [(str(name), spec) for name, spec in strategies.items()]
    else:
        named = [(_name_of(spec), spec) for spec in strategies]
    named = named or [(name, name) for name in (["classic"] if grid else MAIN)]
    count = len(named) * prod(map(len, grid.values()))
    if not 0 < count <= MAX_ENTRANTS:
        raise LpeError(f"that makes {count:,} strategies; give 1 to {MAX_ENTRANTS:,}")
    found: dict[str, Entrant] = {}
    for (stem, spec), point in product(named, product(*grid.values())):
        axes = {a: v for a, v in zip(grid, point, strict=True) if v not in (None, UNCHANGED)}
        name = " ".join([stem, *(f"{axis}={_name_of(value)}" for axis, value in axes.items())])
        if name in found and not all(isinstance(value, str) for value in (spec, *axes.values())):
            name = f"{name} ({len(found) + 1})"
        found[name] = replace(entrant(name, spec, axes), levelled=levelled)
    for name, command in (externals or {}).items():
        if name in found:
            raise LpeError(f"{name} names both a strategy and an external specialiser")
        found[name] = external(name, command)
    if pure and any(each.spec == OFFLINE for each in found.values()):
        raise LpeError("the offline specialiser has no pure local control")
    return [replace(each, pure=pure) for each in found.values()]


def _name_of(value: object) -> str:
    if isinstance(value, Strategy):
        preset = next((name for name, known in PRESETS.items() if known == value), None)
        return preset or _name_of(value.whistle)
    if isinstance(value, str):
        return value
    if isinstance(value, list | tuple):
        return "+".join(map(_name_of, value))
    shown = getattr(value, "__name__", None) or repr(value)
    return shown if len(shown) <= 40 and " at 0x" not in shown else type(value).__name__
