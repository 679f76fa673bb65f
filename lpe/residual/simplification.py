"""Simplification under the modes that hold across the whole residual.

An abstract interpretation finds, for each argument, whether it is fresh, ground or of some kind
on every call and after every success. Tests that this decides go, needless equations go, and a
pure computation is done once.
"""

from __future__ import annotations

from lpe.engine.code import Code
from lpe.program.knowledge import UNBOUND
from lpe.residual.facts import FREE, UNKNOWN
from lpe.residual.predicates import Residual
from lpe.residual.walker import Walker


class ModeAnalysis:
    """The least fixpoint, which it notes in each predicate's `modes`. `bodies` has each
    predicate's body, simplified under it."""

    def __init__(self, residual: Residual) -> None:
        self.residual = residual
        self.called: dict[str, list[int]] = {}
        self.succeeded: dict[str, list[int]] = {}
        self.bodies: dict[str, Code] = {}
        self._walker = Walker(residual, self)
        self._callers: dict[str, dict[str, None]] = {}
        self._pending: dict[str, None] = {}
        self._active: list[str] = []
        for name, predicate in residual.predicates.items():
            if predicate.head is not None:
                self.after(name, [UNKNOWN] * len(predicate.params))
        while self._pending:
            self._visit(self._pending.popitem()[0])
        for name, modes in self.called.items():
            predicate = residual.predicates[name]
            predicate.modes = dict(zip(predicate.params, modes, strict=True))

    def after(self, name: str, modes: list[int]) -> list[int] | None:
        known = self.called.get(name)
        self.called[name] = _join(known, modes)
        if known is None:
            self._visit(name)
        elif self.called[name] != known:
            self._pending[name] = None
        if self._active:
            self._callers.setdefault(name, {})[self._active[-1]] = None
        return self.succeeded.get(name)

    def _visit(self, name: str) -> None:
        self._active.append(name)
        predicate = self.residual.predicates[name]
        self.bodies[name], modes = self._walker.predicate(predicate, self.called[name])
        self._active.pop()
        known = self.succeeded.get(name)
        if modes is not None and _join(known, modes) != known:
            self.succeeded[name] = _join(known, modes)
            self._pending |= self._callers.get(name, {})


class KnownModes:
    """The modes that the analysis found, for one more walk."""

    def __init__(self, analysis: ModeAnalysis) -> None:
        self.called = analysis.called
        self.succeeded = analysis.succeeded

    def after(self, name: str, modes: list[int]) -> list[int] | None:
        return self.succeeded.get(name)


def _join(known: list[int] | None, modes: list[int]) -> list[int]:
    joined = [a | b for a, b in zip(known or modes, modes, strict=True)]
    return [UNKNOWN if mode & UNBOUND and mode != FREE else mode for mode in joined]


def simplify(residual: Residual, *walkers: type[Walker]) -> None:
    """Simplifies, and then has each walker rewrite the bodies under the same modes."""
    analysis = ModeAnalysis(residual)
    for name, body in analysis.bodies.items():
        residual.predicates[name].body = body
    residual.prune()
    for walker in walkers:
        walk = walker(residual, KnownModes(analysis))
        for name, predicate in list(residual.predicates.items()):
            predicate.body, _ = walk.predicate(predicate, analysis.called[name])
    residual.prune()
