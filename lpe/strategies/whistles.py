"""What whistles are made of: a criterion, and the earlier goals that it is shown.

A local `Call` and a global `Node` look alike from here, so every whistle serves at both levels.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from lpe.engine.record import Alarm, Call, Node
from lpe.errors import LpeError
from lpe.program.control import subgoals
from lpe.terms import Struct

Selected = Call | Node
"""A goal that control must decide on."""

AnyWhistle = Callable[[Any], Alarm | None]


VISIT = 8
"""The work of turning to one earlier goal, which takes as long as comparing this many symbols."""
LONGEST_WALK = 64


def charge(goal: Selected, work: int) -> None:
    """Counts work, in symbols compared, against the budget of comparisons."""
    goal.run.counts.comparisons += work


def argument_sizes(goal: Selected) -> list[int]:
    calls = [call for atom in goal.atoms for call in subgoals(atom) if type(call) is Struct]
    return [arg.size for call in calls for arg in call.args]


def has_shrunk(earlier: Selected, later: Selected) -> bool:
    """Whether some argument is smaller than it was, which settles most orders at a glance."""
    for old, new in zip(earlier.atoms, later.atoms, strict=True):
        if type(old) is Struct and type(new) is Struct:
            for a, b in zip(old.args, new.args, strict=False):
                if a.size > b.size:
                    return True
    return False


def tariff(goal: Selected, earlier: Iterable[Selected]) -> int:
    """The price of asking a whistle about a goal, whatever it answers and however it is written."""
    return sum(VISIT + _walk(other, goal) for other in earlier)


def _walk(earlier: Selected, later: Selected) -> int:
    return 0 if has_shrunk(earlier, later) else min(earlier.term.size, LONGEST_WALK)


class Criterion:
    """A test of a goal against earlier ones. As a whistle, it is shown the covering ancestors."""

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        """`earlier` has goals with the same predicates, nearest first."""
        raise NotImplementedError

    def __call__(self, node: Selected) -> Alarm | None:
        before = node.run.counts.comparisons
        alarm = self.blows(node, node.ancestors)
        if node.run.counts.comparisons == before:  # Budgets must also see work that is not told.
            charge(node, tariff(node, node.ancestors))
        return alarm or None


class Order(Criterion):
    """A relation on goals, which blows at the nearest earlier goal that precedes the new one.

    It ensures termination if every infinite sequence has such a pair, as in a well-quasi-order.
    """

    reason: ClassVar[str] = "an earlier goal precedes it"

    def precedes(self, earlier: Selected, later: Selected) -> bool:
        raise NotImplementedError

    def cost(self, earlier: Selected, later: Selected) -> int:
        """The work to count for one comparison, besides what `precedes` itself charges."""
        return _walk(earlier, later)

    def compare(self, earlier: Selected, later: Selected) -> bool:
        charge(later, VISIT + self.cost(earlier, later))
        return self.precedes(earlier, later)

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        found = next((other for other in earlier if self.compare(other, goal)), None)
        return Alarm(self.reason, found) if found else None


@dataclass(frozen=True)
class Both(Criterion):
    """Both of two criteria blow. Two orders must agree on the earlier goal, which keeps a
    well-quasi-order (Mogensen, arXiv 1309.5130, compares such pairs)."""

    first: Criterion
    second: Criterion

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        first, second = self.first, self.second
        if isinstance(first, Order) and isinstance(second, Order):
            alarm = second.blows(goal, (other for other in earlier if first.compare(other, goal)))
            return alarm and alarm._replace(reason=f"{first.reason}, and {second.reason}")
        earlier = list(earlier)
        charge(goal, len(earlier))
        one = first.blows(goal, earlier)
        other = one and second.blows(goal, earlier)
        if one is None or other is None:
            return None
        return Alarm(f"{one.reason}, and {other.reason}", one.ancestor or other.ancestor)


SCOPES = {
    "ancestors": "The covering ancestors: the calls from whose bodies the goal descends.",
    "branch": "Every call unfolded on the branch, also those that are already solved.",
    "all": "At the global level every node so far, on any branch. Locally, the branch.",
}


@dataclass(frozen=True)
class Against(Criterion):
    """A criterion that is shown other goals than the covering ancestors: one of `SCOPES`."""

    criterion: Criterion
    scope: str = "branch"

    def __post_init__(self) -> None:
        if self.scope not in SCOPES:
            raise LpeError(f"a whistle compares with {', '.join(SCOPES)}; not with {self.scope}")

    def shown(self, goal: Selected, ancestors: Iterable[Selected]) -> Iterable[Selected]:
        if isinstance(goal, Call) and self.scope != "ancestors":
            return _comparable_on_branch(goal)
        if isinstance(goal, Node) and self.scope == "all":
            return reversed(goal.earlier)
        return ancestors

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        return self.criterion.blows(goal, self.shown(goal, earlier))


def _comparable_on_branch(call: Call) -> Iterator[Call]:
    for other in call.branch:
        charge(call, 1)
        if other.skeleton == call.skeleton:
            yield other


@dataclass(frozen=True)
class Relation(Order):
    """An order given as a function of the earlier and the later goal."""

    function: Callable[[Selected, Selected], object]

    def precedes(self, earlier: Selected, later: Selected) -> bool:
        return bool(self.function(earlier, later))

    @property
    def reason(self) -> str:  # type: ignore[override]
        return f"{_name(self.function)} holds of it and an earlier goal"

    def __repr__(self) -> str:
        return f"Relation({_name(self.function)})"


@dataclass(frozen=True)
class Condition(Criterion):
    """A whistle given as a function of the goal: it returns an alarm, a reason or a truth value."""

    function: Callable[[Selected], object]

    def blows(self, goal: Selected, earlier: Iterable[Selected]) -> Alarm | None:
        answer = self.function(goal)
        if isinstance(answer, Alarm):
            return answer
        reason = answer if isinstance(answer, str) else f"{_name(self.function)} blew"
        return Alarm(reason, goal.previous) if answer else None

    def __repr__(self) -> str:
        return f"Condition({_name(self.function)})"


def _name(function: object) -> str:
    return getattr(function, "__name__", None) or repr(function)
