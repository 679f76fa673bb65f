"""The default unfolding rule: static recursion runs on fuel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from lpe.engine.protocols import UnfoldingRule
from lpe.engine.record import Alarm, Call, Node, Run, Work, literals_of
from lpe.program.control import has_cut
from lpe.strategies.default.counters import only_count
from lpe.terms import Struct, is_variant

STEPS_A_SYMBOL, CODE_A_SYMBOL, GROWTH_A_SYMBOL = 50, 4, 4
"""The fuel that each symbol of a recursion's first call adds."""
DEAR_GOALS = 16
"""The dear goals that any recursion may leave, such as `assertz/1` or a generalised call."""
CALLS_A_DEAR_GOAL, STEPS_A_DEAR_GOAL = 4, 50
"""What each further one must save: calls that are unfolded, or else steps of static searches."""
MOST_INLINED = 1_000
"""The turns of a recursion whose tests the pass `inline` takes into one clause."""
SMALL_ELEMENT = 8
"""An element of fewer symbols is mere data. A larger one, such as `rule(gt(1), and(lt(9), ne(2)),
r1)`, has something to compile."""
BULKY, NEAR_CALLS = 100, 4
"""The goals that are too many to copy, and the earlier calls of a clause that may have a copy."""
EVEN_STRIDES = 8
"""The versions in a row that show a loop's counter in their goals."""
PENALTY = 16
"""Each time that a predicate has used its fuel up, it gets this many times less."""
MOST_REDONE = 2_000
"""The steps on a part of static data that are given up for a version to start at its top."""
FIRST_LOOK = 4
"""The turn at which a recursion's whole call is first looked at. Each `eval(A, Env, V)` inside an
expression would cost the size of `Env`."""
CUT_HORIZON = 100
"""The later literals in which to look for a cut."""


@dataclass(frozen=True)
class StaticControl(UnfoldingRule):
    """Branches only at the root, and unrolls determinate recursion while the fuel lasts.

    A recursion may take `steps` steps, leave `code` residual goals and reach `growth` symbols, plus
    some for each symbol of its first call and of the facts that it looks up, so that static data
    can always be walked to its end. A predicate that has run out once gets less the next time.
    """

    steps: int = 20_000
    code: int = 300
    growth: int = 800
    lookahead: int = 2
    search: int = 10_000
    rightward: bool = True

    def stop(self, call: Call) -> Alarm | None:
        if call.choices > 1:
            return _at_branching(call)
        if not call.leftmost:
            return None if _shrinks(call) else Alarm("it does not shrink", call.previous)
        return self._in_recursion(call) if call.previous else _as_twin(call)

    def _in_recursion(self, call: Call) -> Alarm | None:
        first = call.first
        ran_out: Counter[Hashable] = call.run.notes.setdefault(StaticControl, Counter())
        share, work = PENALTY ** ran_out[call.skeleton], first.work_since
        size = first.term.size + _facts_walked(call, work) // share
        grown, steps = False, work.steps
        # Looking only at powers of two finds any cycle, at no cost to long recursions (Brent).
        if call.repeats >= FIRST_LOOK and call.repeats.bit_count() == 1:
            halfway = next(islice(call.ancestors, (call.repeats - 1) // 2, None))
            if is_variant(halfway.term, call.term):
                return Alarm("it repeats an ancestor", first, rollback=True)
            grown = call.term.size > self.growth // share + GROWTH_A_SYMBOL * size
            steps += work.steps_below if _has_a_version_a_turn(call) else 0
        if (
            grown
            or (steps > self.steps // share + STEPS_A_SYMBOL * size and not _walks_down(call))
            or work.emitted > self.code // share + CODE_A_SYMBOL * size
        ):
            ran_out[call.skeleton] += 1
            return _given_up(first, "its recursion ran out of fuel")
        if _does_not_pay(call, work):
            return _given_up(first, "unrolling it would save little for its length")
        return None


def _as_twin(call: Call) -> Alarm | None:
    """If a clause has just got much code for the same call, that call gets a version from now on.
    Otherwise each layer of `p1 :- p2, p2.  p2 :- p3, p3.` would double the code."""
    bulky: dict[Hashable, Struct] = call.run.notes.setdefault(_as_twin, {})
    if call.parent and call.parent.work_since.emitted > BULKY:
        since = takewhile(lambda each: each is not call.parent, call.branch)
        siblings = islice((each for each in since if each.parent is call.parent), NEAR_CALLS)
        for later, twin in pairwise([call, *siblings]):
            code = twin.work_since.emitted - later.work_since.emitted
            if twin.skeleton == call.skeleton and code > BULKY:
                bulky[call.skeleton] = twin.term
    if call.skeleton in bulky and is_variant(bulky[call.skeleton], call.term):
        return Alarm("its code is long, and is needed more than once")
    return None


def _facts_walked(call: Call, work: Work) -> int:
    """The symbols that a recursion has looked up. With more turns than the table has symbols, it
    is not walking the table but going round it:

    loop(N, X) :- K is N mod 300, price(K, P), ...
    """
    table = call.run.meter.table_size
    return min(work.looked_up, table) if call.repeats <= table else 0


def given_up(run: Run) -> dict[Node, str]:
    """The nodes whose own recursion was not unrolled, and why. The whistle must not do it either,
    at one version a turn."""
    found: dict[Node, str] = run.notes.setdefault(given_up, {})
    return found


def _given_up(first: Call, reason: str) -> Alarm:
    if first.before is None:
        given_up(first.run)[first.node] = reason
    return Alarm(reason, first, rollback=True)


def _does_not_pay(call: Call, work: Work) -> bool:
    """The code is far longer than the input, and its time goes to goals that stay anyway:

    log(0, _) :- !.    log(N, X) :- assertz(seen(N, X)), M is N - 1, log(M, X).    % log(250, X)

    The same goes for a turn that calls any version, once the turns are too many to be inlined. But
    a walk over large elements goes on, since the versions that it calls gain from their shape.
    """
    if MOST_INLINED < call.repeats <= work.decisions:
        dear = call.repeats
    elif (dear := work.dear) <= DEAR_GOALS + call.run.input_size // 2:
        return False
    unfolded = call.depth - call.first.depth
    if unfolded >= CALLS_A_DEAR_GOAL * dear or work.steps >= STEPS_A_DEAR_GOAL * dear:
        return False
    return call.first.term.size - call.term.size < SMALL_ELEMENT * call.repeats


def _has_a_version_a_turn(call: Call) -> bool:
    """`pass(L, 1, K), pass(K, 2, M), ...`: that work ends no sooner than the recursion does."""
    assert call.previous is not None
    called = call.node.children[-EVEN_STRIDES * EVEN_STRIDES :]
    if not called or not call.previous.work_since.decisions:
        return False
    last = [each for each in called if each.goal.skeleton == called[-1].goal.skeleton]
    return len(last) >= EVEN_STRIDES and only_count(last[-EVEN_STRIDES:])


def _walks_down(call: Call) -> bool:
    """Each turn has taken something off a static argument, as an interpreter does with a block of
    statements. However dear the turns are, they will end."""
    assert call.previous is not None
    atoms = [each.atoms[0] for each in (call, call.previous, call.first)]
    return any(
        now.ground and now.size < before.size and now.size + call.repeats <= first.size
        for now, before, first in zip(*(a.args for a in atoms if type(a) is Struct), strict=True)
    )


def _at_branching(call: Call) -> Alarm | None:
    """A test that ends a clause goes to global control with that clause's call, so that a loop
    starts at its top:

    loop(I) :- step(I, J), ( J > 9 -> true ; loop(J) ).    % The version is loop(I), not the test.
    """
    parent = call.parent if call.ends_parent else None
    if (parent and parent.before is None) or (call.previous is None and _cut_follows(call)):
        return None
    whole = parent is not None and parent.choices == 1 and parent.leftmost
    whole = whole and parent is not None and not _is_far_back(parent)
    return Alarm("its branches depend on run-time data", parent if whole else None, whole)


def _is_far_back(call: Call) -> bool:
    """To go back to each level of `max(max(max(...), B), A)` would do all below it once more."""
    work = call.work_since
    far = work.steps + work.steps_below > MOST_REDONE
    return far and call.previous is not None and _walks_down(call)


def _cut_follows(call: Call) -> bool:
    """In `p :- q, !, r`, nothing up to the cut can go to another predicate."""
    ahead = islice(literals_of((call.literal, call.rest)), CUT_HORIZON)
    return any(has_cut(literal.term) for literal in ahead)


def _shrinks(call: Call) -> bool:
    """A call on the right is unfolded only while it is smaller than all its ancestors:

    nat(X), grow(X)    with    grow(X) :- grow(s(X)).    stops at nat(X), grow(s(X)).

    If the nearest was on the right too, it has passed this test, and stands for the others.
    """
    size, passed = call.term.size, call.previous and not call.previous.leftmost
    return all(size < each.term.size for each in islice(call.ancestors, 1 if passed else None))
