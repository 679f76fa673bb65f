"""Refuses a goal that can reach a cut, an effect, or a test of instantiation.

Partial deduction itself cannot tell. Given `q(X), X = a`, it never sees `q(b) :- !`, which Prolog
does run. So this walk goes from left to right, and no binding flows backwards.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lpe.engine.budget import Budget, Meter
from lpe.engine.goals import Goal
from lpe.engine.record import BodyLiteral, Call, Node, Resolvent
from lpe.engine.store import Store
from lpe.errors import LpeError
from lpe.program.control import MOST_NESTED, as_body, if_then_else, is_control
from lpe.program.database import Database
from lpe.program.rules import Site
from lpe.pure.deduction import Deduction
from lpe.pure.logic import Way
from lpe.pure.sld import linked
from lpe.residual.assembly import Unspecializable
from lpe.residual.comments import shown_key
from lpe.strategies.registry import PURE
from lpe.strategies.selection import ShrinkingOrEmbedding
from lpe.strategies.unfolding import Leftmost
from lpe.terms import CUT, CallableTerm, Indicator, Substitution, Term, indicator

UNKNOWN_CALL = "a meta-call has a goal that is not known until run time"


def require_pure(database: Database, goals: Sequence[Term], size: int) -> None:
    walk = _PurityWalk(database, size)
    bodies = [as_body(database.link(goal)) for goal in goals]
    suspects = list(walk.suspects(bodies))
    if not suspects:
        return
    for body in bodies:
        walk.decide(Goal([body]), None)
    if walk.lost or walk.run.exhausted:
        for literal, site in suspects:
            if walk.logic.kind(literal) == "impure":
                raise walk.refusal(literal, site, "may be reached")
        raise Unspecializable(UNKNOWN_CALL)


class _PurityWalk(Deduction):
    """It is `lost` if it meets a meta-call of an unknown goal."""

    def __init__(self, database: Database, size: int) -> None:
        unfold = Leftmost(ShrinkingOrEmbedding(), lookahead=0, branchings=2)
        strategy = replace(PURE, unfold=unfold)
        super().__init__(database, strategy, Meter(Budget(), size))
        self.lost = False

    def suspects(self, bodies: Sequence[Term]) -> Iterator[tuple[Term, Site | None]]:
        """The impure literals and the meta-calls in all predicates that the bodies mention."""
        pending: list[tuple[Term, Site | None]] = [(body, None) for body in bodies]
        seen: set[Indicator] = set()
        for literal, site in pending:
            kind = self.logic.kind(literal)
            assert isinstance(literal, CallableTerm)
            if kind == "negation" or (kind != "impure" and is_control(literal)):
                pending += [(as_body(goal), site) for goal in literal.args]
            elif kind in ("impure", "meta-call"):
                yield literal, site
            elif kind == "call" and indicator(literal) not in seen:
                seen.add(indicator(literal))
                procedure = self.context.database.procedure(indicator(literal))
                assert procedure is not None
                pending += [(g, Site(r.clause, 0)) for r in procedure.rules for g in r.goals]

    def unfold(self, node: Node) -> None:
        start = [BodyLiteral(*placed, None) for placed in zip(node.atoms, node.sites, strict=True)]
        store = Store()
        pending: list[tuple[Resolvent, Call | None, int, Substitution]] = [
            (linked(start), None, 0, {})
        ]
        while pending and not self.context.meter.ran_out():
            body, before, bound, unifier = pending.pop()
            if body is None:
                continue
            store.undo((bound, 0))
            store.bindings.update(unifier)
            first, rest, bound = *body, len(store.bindings)
            first = first._replace(term=store.resolve(first.term))
            self.run.counts.steps += 1 + store.effort()
            kind, call = self.logic.kind(first.term), None
            ways: list[Way] | None = None
            if kind == "impure":
                raise self.refusal(first.term, first.site, "is reached")
            if kind == "negation":
                inside = first._replace(term=self.logic.negated(first.term))
                pending.append(((inside, None), before, bound, {}))
            if kind != "call":
                ways = self.logic.evaluate(first.term)
                self.lost |= ways is None and kind == "meta-call"
            else:
                ways = list(self.logic.resolve(first.term))
                call = Call((first, rest), Store(), node, before, len(ways))
                self.context.meter.measure(call.term)
                if before is not None and self.strategy.unfold.stop(call):
                    self.decide(Goal([first.term], [first.site]), node)
                    ways, call = None, None
            # What cannot be solved now may succeed in any way.
            for way in reversed([Way({})] if ways is None else ways):
                placed = zip(way.body, way.sites(first.site), strict=True)
                new = [BodyLiteral(goal, site, call or first.parent) for goal, site in placed]
                pending.append((linked(new, rest), call or before, bound, way.unifier))

    def refusal(self, literal: Term, site: Site | None, how: str) -> LpeError:
        place = site and site.clause.position
        inside = f" in a clause of {shown_key(indicator(site.clause.head))}" if site else ""
        single_sided = site and site.clause.guard is not None
        what = "the commitment of a => rule" if single_sided else self._described(literal)
        return LpeError(
            f"{f'{place}: ' if place else ''}{what} {how}{inside}. "
            "--pure takes only pure programs; without it, lpe keeps what Prolog does"
        )

    def _described(self, literal: Term) -> str:
        assert isinstance(literal, CallableTerm)
        key, database = indicator(literal), self.context.database
        if literal is CUT:
            return "a cut"
        if if_then_else(literal):
            return "an if-then-else whose condition does more than test"
        if why := database.why_kept(key):
            return f"{shown_key(key)}, which is {why},"
        if not database.is_library(key) and database.clauses(key):
            return f"{shown_key(key)}, whose branches are nested more than {MOST_NESTED} deep,"
        if database.procedure(key):
            return f"{shown_key(key)}, whose definition in the library is not pure,"
        known = database.definition(key) or database.builtin(key)
        return f"{shown_key(key)}, which is {'not declarative' if known else 'not defined'},"
