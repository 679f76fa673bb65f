"""Inlines the predicates that are called once, and the small ones."""

from __future__ import annotations

from collections import Counter
from functools import partial

from lpe.engine.code import Code, If, Or, blocks
from lpe.engine.origins import inheriting
from lpe.residual.choices import is_indexable, is_table
from lpe.residual.known import Known
from lpe.residual.predicates import (
    Predicate,
    Residual,
    called_with,
    calls_in,
    cuts,
    is_call,
    map_blocks,
    only_equations,
    sides,
    size_of,
    swells,
)
from lpe.residual.simplifier import Block, Simplifier
from lpe.terms import Struct, Term, Var

SMALL = 3
"""Goals in a body that is worth copying to every caller."""
SMALL_CHOICE = 6
"""The same for a body that branches, since the caller's tests may then decide it."""
LONGEST, LONGEST_FOR_TESTS = 150, 1_000
"""Goals in a body, beyond which it takes in no more branches. Small ones with no calls go on for
longer, since a call of each would cost all that unrolling their loop has saved."""
DEEPEST = 10
"""Nesting of branches, beyond which a body is no longer readable."""
SPARE_COPIES, COPIES_A_GOAL = 150, 3
"""Bodies that may be copied into one. `a :- b, b.  b :- c, c.  ...` doubles at each link."""

MOST_TURNS = 6
"""Calls that are threaded one after another. A loop could go on for ever."""
LARGEST_THREADED = 40
"""Goals in a predicate that is walked for each call, to see if one branch is left."""
MOST_GROWTH = 100
"""Symbols by which a threaded goal may exceed the call. `p(X) :- p(f(X, X))` keeps doubling."""


def inline_straight_code(residual: Residual) -> None:
    """Choices keep their predicates, so that callers stay cheap to copy."""
    inline(residual, branching=False)


def inline(residual: Residual, branching: bool = True) -> None:
    inliner = _Inliner(residual, branching)
    for predicate in residual.predicates.values():
        if predicate.head is not None:
            inliner.visit(predicate)
    while inliner.pending:
        inliner.visit(inliner.pending.pop())
    for predicate, body in inliner.bodies.items():
        predicate.body = body
    residual.prune()


def _crowds(body: Code, before: int, copied: bool) -> bool:
    """Whether it has branches, and there is no room for them after so many goals."""
    if not any(map(blocks, body)):
        return False
    if any(calls_in(body)):  # A choice that is copied into copies of choices doubles at each level.
        return copied or before > LONGEST
    return before > LONGEST and (before > LONGEST_FOR_TESTS or size_of(body) > SMALL_CHOICE)


class _Inliner:
    def __init__(self, residual: Residual, branching: bool) -> None:
        self.branching = branching
        self.predicates = residual.predicates
        self.sites = Counter(c.name for p in self.predicates.values() for c in calls_in(p.body))
        self.bodies: dict[Predicate, Code] = {}
        self.pending: list[Predicate] = []
        self._open: set[Predicate] = set()
        self._copies = 0
        """How many more bodies may be copied into this one."""

    def visit(self, predicate: Predicate) -> None:
        if predicate not in self.bodies:
            self._open = {predicate}
            self._copies = SPARE_COPIES + COPIES_A_GOAL * size_of(predicate.body)
            self.bodies[predicate] = self._expand(predicate.body, 0, not predicate.guarded, False)

    def _expand(
        self, code: Code, depth: int, clausal: bool, copied: bool, beside: bool = False
    ) -> Code:
        """`clausal`: a disjunction here would become clauses, if it is `plain`, with nothing but
        equations around it. `copied`: this code is also inlined elsewhere. `beside`: it stands for
        a call that has other goals next to it."""
        out = inheriting([], code)
        last = max((at for at, each in enumerate(code) if not sides(each)), default=0)
        for at, each in enumerate(code):
            plain = clausal and at == last and only_equations(out)
            if not is_call(each):
                inner = plain and type(each) is Or
                expand = partial(self._expand, depth=depth + 1, clausal=inner, copied=copied)
                out.append(map_blocks(each, expand))
                continue
            assert type(each) is Struct
            callee = self.predicates[each.name]
            once = self.sites[each.name] == 1 and not copied
            crowded = _crowds(callee.body, len(out), copied)
            has_neighbours = beside or bool(out) or at + 1 < len(code)
            wanted = not crowded and self._worthwhile(callee, once, depth, plain, has_neighbours)
            if wanted and (once or self._copies > 0) and not swells(callee, each):
                self._copies -= not once
                self._open.add(callee)
                out += self._expand(
                    called_with(callee, each.args), depth, plain, copied or not once, has_neighbours
                )
                self._open.remove(callee)
            else:
                out.append(each)
                self.pending.append(callee)
        return out

    def _worthwhile(
        self, callee: Predicate, once: bool, depth: int, plain: bool, has_neighbours: bool
    ) -> bool:
        body = callee.body
        if callee in self._open or cuts(body):
            return False
        if any(self.predicates[call.name] is callee for call in calls_in(body)):
            return False
        if not self.branching and has_neighbours and not is_table(body) and any(map(blocks, body)):
            return False
        if not once:
            branches = any(blocks(each) for each in body)
            return size_of(body) <= (SMALL_CHOICE if branches else SMALL) and not any(
                map(is_indexable, body)
            )
        if any(is_indexable(each) for each in body[:1]):
            # `q(a) :- ...  q(b) :- ...` has an index, and `( X = a, ... ; X = b, ... )` has none.
            return plain and (not has_neighbours or is_table(body))
        return depth < DEEPEST or not any(type(each) in (If, Or) for each in body)


class Threading(Simplifier):
    """Replaces a call by the one branch of its predicate that the caller's tests leave open.
    This is what spares a string matcher from comparing a character twice.

        s([C|T]) :- ( C == a -> t(T) ; s(T) ).
        ..., C == a, s([C|T])                         ..., C == a, t(T)
    """

    depth = 0

    def applies_to(self, body: Code) -> bool:
        return any(calls_in(body))

    def call(self, goal: Struct, known: Known, block: Block) -> bool:
        callee = self.residual.predicates[goal.name]
        informed = any(
            type(arg) is not Var or arg in known.values or arg in known.excluded
            for arg in goal.args
        )
        small = informed and size_of(callee.body) <= LARGEST_THREADED
        if self.depth < MOST_TURNS and small and not cuts(callee.body):
            plain, body = self.plain(), called_with(callee, goal.args)
            code, _ = plain.block(body, known.copy(), block, [goal])
            slim = all(
                isinstance(each, Term) and each.size <= goal.size + MOST_GROWTH for each in code
            )
            if len(code) <= SMALL and slim and sum(map(is_call, code)) <= 1:
                self.depth += 1
                code, succeeds = self.block(code, known, block, [goal])
                self.depth -= 1
                block.out += code
                return succeeds
        return super().call(goal, known, block)
