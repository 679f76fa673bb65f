"""The modes that hold across the whole residual.

An abstract interpretation finds, for each argument, whether it is fresh, ground or of some kind
on every call and after every success. Its step is the simplifier's walk over one body, so the last
walk also gives that body simplified.
"""

from __future__ import annotations

from collections.abc import Callable

from lpe.engine.code import Code
from lpe.program.knowledge import UNBOUND
from lpe.residual.known import FREE, UNKNOWN
from lpe.residual.predicates import Residual, Walk
from lpe.residual.simplifier import Simplifier


class ModeAnalysis:
    """The least fixpoint, which it notes in each predicate's `modes` and `succeeds_with`. `bodies`
    has each predicate's body, simplified under it."""

    def __init__(self, residual: Residual) -> None:
        self.residual = residual
        self.called: dict[str, list[int]] = {}
        self.succeeded: dict[str, list[int]] = {}
        self.bodies: dict[str, Code] = {}
        self._simplifier = Simplifier(residual, self._noted)
        self._callers: dict[str, dict[str, None]] = {}
        self._pending: dict[str, None] = {}
        self._active: dict[str, Walk] = {}
        """The walks that are under way, the innermost last."""
        self._outdated: set[str] = set()
        """Those of them that must be done again once they end."""
        for name, predicate in residual.predicates.items():
            if predicate.head is not None:
                self.after(name, [UNKNOWN] * len(predicate.params))
        for name, modes in self.called.items():
            predicate = residual.predicates[name]
            predicate.modes = dict(zip(predicate.params, modes, strict=True))
            predicate.succeeds_with = self.succeeded.get(name)

    def after(self, name: str, modes: list[int]) -> list[int] | None:
        """The modes after a call. The callee settles first, as far as it can: a body of n calls
        would otherwise be walked again for each of them."""
        before = self.called.get(name)
        if modes != before and (joined := _join(before, modes)) != before:
            self.called[name], self._pending[name] = joined, None
            while self._pending:
                self._visit(self._pending.popitem()[0])
        if self._active:
            self._callers.setdefault(name, {})[next(reversed(self._active))] = None
        return self.succeeded.get(name)

    def _noted(self, name: str, modes: list[int]) -> list[int] | None:
        answer = self.after(name, modes)
        next(reversed(self._active.values())).calls.append((name, modes, answer))
        return answer

    def _walk(self, name: str) -> Walk:
        """Most bodies are as the last analysis saw them. A walk of then holds again if it began
        with the same modes, and each of its calls gets the same answer."""
        predicate, called = self.residual.predicates[name], self.called[name]
        new = self._active[name] = Walk(dict(zip(predicate.params, called, strict=True)))
        for walk in predicate.walks:
            same = [*walk.called.items()] == [*new.called.items()]
            if same and all(self.after(callee, modes) == old for callee, modes, old in walk.calls):
                break
        else:
            new.body, new.succeeds_with = self._simplifier.predicate(predicate, called)
            predicate.walks.append(walk := new)
        self._active.popitem()
        return walk

    def _visit(self, name: str) -> None:
        if name in self._active:
            return self._outdated.add(name)
        walk = self._walk(name)
        if name in self._outdated:
            self._outdated.remove(name)
            self._pending[name] = None
        self.bodies[name], modes = walk.body, walk.succeeds_with
        before = self.succeeded.get(name)
        if modes is not None and _join(before, modes) != before:
            self.succeeded[name] = _join(before, modes)
            self._pending |= self._callers.get(name, {})


def _join(before: list[int] | None, modes: list[int]) -> list[int]:
    joined = [a | b for a, b in zip(before or modes, modes, strict=True)]
    return [UNKNOWN if mode & UNBOUND and mode != FREE else mode for mode in joined]


def infer_modes(residual: Residual) -> None:
    ModeAnalysis(residual)


def simplify(residual: Residual) -> None:
    for name, body in ModeAnalysis(residual).bodies.items():
        residual.predicates[name].body = body
    residual.prune()


def under_modes(rewriter: type[Simplifier]) -> Callable[[Residual], None]:
    """A pass that has the rewriter walk each body once. It takes the modes that `simplify` has
    left, so only such passes may stand between the two."""

    def rewrite(residual: Residual) -> None:
        predicates = residual.predicates
        walk = rewriter(residual, lambda name, _: predicates[name].succeeds_with)
        for predicate in list(predicates.values()):
            if walk.applies_to(predicate.body):
                called = [predicate.modes[var] for var in predicate.params]
                predicate.body, _ = walk.predicate(predicate, called)
        residual.prune()

    return rewrite
