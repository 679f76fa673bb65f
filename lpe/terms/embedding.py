"""Homeomorphic embedding: one term embeds in another if striking out parts of the other gives it.

On a finite signature it is a well-quasi-order (Kruskal's tree theorem): every infinite sequence
has a term in which an earlier one embeds. All variables count as the same symbol.
"""

from __future__ import annotations

from collections.abc import Callable, Generator

from lpe.terms.term import Struct, Term, Var

Couples = Callable[[Term, Term], bool]
"""Whether the outermost symbols of two terms count as the same."""

Path = tuple[int, ...]
"""Argument positions, from 0, that lead from a term to a subterm."""


def same_symbol(small: Term, large: Term) -> bool:
    if type(small) is Struct:
        return (
            type(large) is Struct
            and small.name == large.name
            and len(small.args) == len(large.args)
        )
    return type(large) is Var if type(small) is Var else small == large


class EmbeddingTest:
    """One question of embedding, with its memo table. `work` counts the pairs compared."""

    def __init__(self, couples: Couples = same_symbol) -> None:
        self.couples = couples
        self._memo: dict[tuple[int, int], bool] = {}
        self._alive: list[Term] = []  # The memo's keys are addresses, so the terms must last.

    @property
    def work(self) -> int:
        return len(self._memo)

    def embeds(self, small: Term, large: Term) -> bool:
        self._alive += small, large
        memo = self._memo
        stack = [((id(small), id(large)), self._by_coupling_or_diving(small, large))]
        answer: bool | None = None
        while stack:
            try:
                a, b = stack[-1][1].send(answer)  # type: ignore[arg-type]
            except StopIteration as stop:
                answer = memo[stack.pop()[0]] = stop.value
                continue
            pair = id(a), id(b)
            answer = False if a.size > b.size else True if a is b else memo.get(pair)
            if answer is None:
                stack.append((pair, self._by_coupling_or_diving(a, b)))
        return bool(answer)

    def witness(self, small: Term, large: Term) -> list[tuple[Path, Path]] | None:
        """For each symbol of `small`, its place there and the place of its image in `large`."""
        if not self.embeds(small, large):
            return None
        found = []
        stack: list[tuple[Term, Path, Term, Path]] = [(small, (), large, ())]
        while stack:
            a, here, b, there = stack.pop()
            pairs = self._coupled(a, b)
            if pairs is not None and all(self.embeds(x, y) for x, y in pairs):
                found.append((here, there))
                stack += [(x, (*here, i), y, (*there, i)) for i, (x, y) in enumerate(pairs)]
            else:
                assert type(b) is Struct
                i = next(i for i, arg in enumerate(b.args) if self.embeds(a, arg))
                stack.append((a, here, b.args[i], (*there, i)))
        return sorted(found)

    def _coupled(self, small: Term, large: Term) -> list[tuple[Term, Term]] | None:
        if not self.couples(small, large):
            return None
        if type(small) is not Struct:
            return []
        if type(large) is not Struct or len(small.args) > len(large.args):
            return None
        return list(zip(small.args, large.args, strict=False))

    def _by_coupling_or_diving(
        self, small: Term, large: Term
    ) -> Generator[tuple[Term, Term], bool, bool]:
        pairs = self._coupled(small, large)
        if pairs is not None:
            for pair in pairs:
                if not (yield pair):
                    break
            else:
                return True
        if type(large) is Struct:
            for arg in large.args:
                if (yield small, arg):
                    return True
        return False


def embeds(small: Term, large: Term, couples: Couples = same_symbol) -> bool:
    return EmbeddingTest(couples).embeds(small, large)
