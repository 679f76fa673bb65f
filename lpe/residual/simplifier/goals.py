"""Simplifies one goal at a time: an equation, a call, arithmetic or a test."""

from __future__ import annotations

from collections.abc import Callable
from math import inf

from lpe.engine.code import equation
from lpe.engine.identity import LARGE_TERM
from lpe.program.analysis.effects import is_volatile
from lpe.program.builtins import expression_kind, may_raise, partial_evaluate
from lpe.program.builtins.goals import names
from lpe.program.knowledge import INTEGER, NONVAR, NUMBER
from lpe.residual.known import COMPARISONS, FREE, OPEN, UNKNOWN, Known
from lpe.residual.predicates import (
    Predicate,
    Residual,
    is_call,
    occurrences,
    sides,
)
from lpe.residual.ranges import Range, between, with_bounds
from lpe.residual.simplifier.blocks import Block, Mentions
from lpe.terms import (
    FAIL,
    TRUE,
    Atom,
    Constant,
    Int,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    occurs,
    substitute,
    symbol,
    variables,
)

Successes = Callable[[str, list[int]], list[int] | None]
"""From a predicate and the modes of a call, the modes after it. None if it never succeeds."""


class GoalSimplifier:
    """Each method takes a goal and what is `known` before it. It puts what is left of the goal into
    the block, brings `known` up to date, and tells whether the goal can succeed."""

    shares = True
    """Whether to reuse the results of pure computations."""

    def __init__(self, residual: Residual, successes: Successes) -> None:
        self.residual = residual
        self.successes = successes
        self._mentions: dict[Predicate, Mentions] = {}
        self._harmless: dict[int, Struct] = {}
        """Emitted comparisons that cannot raise where they stand."""

    def goal(self, goal: Atom | Struct, known: Known, block: Block) -> bool:
        if (pair := sides(goal)) is not None:
            return self.equate(pair[0], pair[1], known, block)
        if type(goal) is Struct and is_call(goal):
            return self.call(goal, known, block)
        if type(goal) is Struct and self.residual.builtin(goal):
            return self.builtin(goal, known, block)
        if goal is not TRUE:
            block.out.append(goal)
        known.touch(goal)
        known.differing.clear()
        return goal is not FAIL

    def equate(self, left: Term, right: Term, known: Known, block: Block) -> bool:
        pairs, opened = [(left, right)], set()
        while pairs:
            a, b = map(known.current, pairs.pop())
            if a is b or (a.size == b.size and a == b):
                continue
            if type(a) is Struct and type(b) is Struct:
                if a.name != b.name or len(a.args) != len(b.args):
                    return self.fail(block)
                pairs += zip(a.args[::-1], b.args[::-1], strict=True)
                continue
            if not known.may_unify(a, b):
                return self.fail(block)
            if _rank(b, known, block) > _rank(a, known, block):
                a, b = b, a
            assert type(a) is Var
            if a in known.values and type(b) is Struct and a not in opened:
                opened.add(a)  # Once only, as the values may form a cycle.
                pairs.append((known.value(a), b))
            else:
                self.bind(a, b, known, block)
        return True

    def bind(self, var: Var, term: Term, known: Known, block: Block) -> None:
        cyclic = type(term) is Struct and occurs(var, term, {})
        if known.is_fresh(var) and not cyclic:
            # `T = t(...), member(I, Is), arg(I, T, V)` would build a large `T` for each `I`.
            most = 0 if term.ground and term.size >= LARGE_TERM else 1
            movable = type(term) is not Struct or block.remaining(var) <= most
            if movable and block.owns(var):
                known.replaced[var] = term
                block.pin(term)
                return
            if type(term) is Var and block.owns(term):
                return self._rename(term, var, known, block)
        else:
            known.differing.clear()
        self.emit_equation(var, term, known, block)
        if cyclic:
            known.touch(var, term)
        else:
            known.identify(var, term)

    def emit_equation(self, var: Var, term: Term, known: Known, block: Block) -> None:
        block.out.append(equation(var, term))

    def _rename(self, old: Var, new: Var, known: Known, block: Block) -> None:
        """Has the earlier goals bind `new` themselves: `p(Old), New = Old` becomes `p(New)`."""
        block.renamed[old] = new
        if new.name == "_":
            new.name = old.name
        known.replaced[old] = new
        known.modes[new] = known.modes.get(old, UNKNOWN)
        if old in known.values:
            known.values[new] = known.values[old]

    def shared(self, term: Term, known: Known) -> Term:
        """After `X = f(A)`, `ground(f(A))` becomes `ground(X)`. This is only for goals that read
        the term: a caller could tell, with `setarg/3`, if `X` itself came back in an answer."""
        if type(term) is not Struct or not known.holders:
            return term
        if (holder := known.holders.get(term)) is not None:
            return known.current(holder)
        return Struct(term.name, tuple([self.shared(arg, known) for arg in term.args]))

    def fail(self, block: Block) -> bool:
        block.out.append(FAIL)
        return False

    def call(self, goal: Struct, known: Known, block: Block) -> bool:
        fresh = any(type(arg) is Var and known.is_fresh(arg) for arg in goal.args)
        counts = occurrences(goal) if fresh else {}
        modes = [
            FREE if type(a) is Var and known.is_fresh(a) and counts[a] == 1 else known.mode(a)
            for a in goal.args
        ]
        block.out.append(goal)
        known.touch(goal)
        known.differing.clear()
        after = self.successes(goal.name, modes)
        for arg, mode in zip(goal.args, after or (), strict=False):
            known.narrow(arg, mode)
        return after is not None

    def builtin(self, goal: Struct, known: Known, block: Block) -> bool:
        if len(goal.args) == 2 and (goal.name == "is" or goal.name in COMPARISONS):
            return self.arithmetic(goal, known, block)
        return self.test(goal, known, block)

    def arithmetic(self, goal: Struct, known: Known, block: Block) -> bool:
        left, (right, limits) = goal.args[0], _evaluated(goal.args[1], known)
        if goal.name != "is":
            left, _ = _evaluated(left, known)
            exact = known.within(left, INTEGER) and known.within(right, INTEGER)
            name = {"=:=": "==", "=\\=": "\\=="}.get(goal.name) if exact else None
            return self.test(Struct(name or goal.name, (left, right)), known, block)
        if known.within(right, NUMBER):
            return self.equate(left, right, known, block)
        unused = type(left) is Var and known.is_fresh(left) and block.is_dead(left, [])
        if unused and not may_raise(right, known):
            return True
        key = Struct("\0is", (right,))
        if key in known.holders:
            return self.equate(left, known.holders[key], known, block)
        kind = expression_kind(right, known)
        repeats = self.shares and is_repeatable(right, known)
        block.out.append(Struct("is", (left, right)))
        known.touch(left, right)
        known.differing.clear()
        known.narrow(left, kind)
        known.narrow(right, NONVAR)
        if limits:
            known.bound(left, limits)
        if repeats:
            known.holders[key] = left
        return True

    def test(self, goal: Struct, known: Known, block: Block) -> bool:
        builtin = self.residual.builtin(goal)
        assert builtin is not None
        if goal.name in ("==", "\\==") and len(goal.args) == 2:
            goal = Struct(goal.name, _difference(*goal.args))
        outcome = known.decide(goal)
        if outcome is None and builtin.evaluate and not builtin.meta and not builtin.binds:
            result = builtin.evaluate(goal.args, known)
            outcome = True if result is TRUE else False if result is FAIL else None
        if outcome is not None:
            return outcome or self.fail(block)
        if self.shares and (lookup := _lookup(goal, known)) is not None:
            key, result = lookup
            if key in known.holders and not self.residual.runs_unseen_code:
                return self.equate(result, known.holders[key], known, block)
            known.holders[key] = result
        reads = builtin.selects or not (builtin.binds or builtin.effects or builtin.meta)
        args = [self.shared(arg, known) for arg in goal.args] if reads else goal.args
        block.out.append(emitted := Struct(goal.name, tuple(args)))
        if goal.name in COMPARISONS and all(known.within(arg, NUMBER) for arg in goal.args):
            self._harmless[id(emitted)] = emitted
        known.touch(goal)
        if builtin.binds:
            known.differing.clear()
        for arg, kind in zip(goal.args, builtin.kinds_after, strict=False):
            known.narrow(arg, kind | OPEN)
        source = _GROUND_FROM.get(indicator(goal), -1)
        if goal.name in _ON_TEXT or (source >= 0 and not known.mode(goal.args[source]) & OPEN):
            known.narrow(goal, NONVAR)
        if goal.name in _LENGTHS and len(goal.args) == 2:
            known.bound(goal.args[1], between(0, inf))
        known.learn(goal, True)
        return builtin.succeeds


_ON_TEXT = names("""
    atom_codes atom_chars string_codes string_chars number_codes number_chars atomic_list_concat
    split_string
""")
"""All their arguments are ground once they succeed. So are those of the next, if this one was."""
_GROUND_FROM = {
    **dict.fromkeys([("reverse", 2), ("sort", 2), ("msort", 2), ("keysort", 2), ("=..", 2)], 0),
    **dict.fromkeys([("arg", 3), ("memberchk", 2), ("nth0", 3), ("nth1", 3)], 1),
}
_LENGTHS = {"atom_length", "length", "string_length"}
# Their last argument is a function of the others, when those are ground. None builds a compound
# term: two that are equal must still be two, for a caller who changes one in place.
_FUNCTIONS = {*_LENGTHS, "char_code", "atom_concat", "succ"}
_SELECTORS = {"arg": 0, "get_dict": 0, ".": 1}
"""The argument of each that names a part."""


def _lookup(goal: Struct, known: Known) -> tuple[Term, Term] | None:
    """What the goal asks and where it puts the answer, if to ask again would give the same."""
    if (pair := arguments(goal, "memberchk", 2)) is not None:
        # `memberchk(k=A, L), memberchk(k=B, L)`: what did not unify with `k=_` never will.
        if any(map(known.is_fresh, variables(pair[1]))):
            return None
        holes = enumerate(filter(known.is_fresh, variables(pair[0])))
        pattern = substitute(pair[0], {var: Struct("\0", (Int(at),)) for at, var in holes})
        return Struct("\0memberchk", (pattern, pair[1])), pair[0]
    # A term's functor and its arguments stay what they are, however it is bound later on.
    if goal.name in _SELECTORS and len(args := goal.args) == 3:
        plain = isinstance(args[_SELECTORS[goal.name]], Constant) and type(args[2]) is not Struct
        return (Struct("\0" + goal.name, args[:2]), args[2]) if plain else None
    if goal.name == "functor" and len(goal.args) == 3:
        return Struct("\0functor", goal.args[:1]), Struct("-", goal.args[1:])
    if goal.name not in _FUNCTIONS or len(goal.args) < 2:
        return None
    key, output = Struct("\0" + goal.name, goal.args[:-1]), goal.args[-1]
    fresh = type(output) is Var and known.is_fresh(output)
    return (key, output) if fresh and not known.mode(key) & OPEN else None


def is_repeatable(expression: Term, known: Known) -> bool:
    """Whether it has the same value each time."""
    numbers = all(known.within(var, NUMBER) for var in variables(expression))
    return numbers and not is_volatile(expression)


def _evaluated(expression: Term, known: Known) -> tuple[Term, Range | None]:
    """As far as it can be, with its range if it is an integer."""
    if type(expression) is not Var and type(expression) is not Int:
        expression = partial_evaluate(expression, known)
    simpler, limits = with_bounds(expression, known.range_of_integer)
    return expression if simpler is expression else partial_evaluate(simpler, known), limits


def _difference(left: Term, right: Term) -> tuple[Term, Term]:
    """The smallest parts that are identical exactly if the two terms are."""
    while type(left) is Struct and type(right) is Struct and symbol(left) == symbol(right):
        pairs = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a != b]
        if len(pairs) != 1:
            break
        left, right = pairs[0]
    return left, right


def _rank(term: Term, known: Known, block: Block) -> int:
    """Which side of an equation to take as the one that is bound. Best is a fresh variable of this
    block alone, since the equation can then go."""
    if type(term) is not Var:
        return 0
    return 1 if not known.is_fresh(term) else 3 if block.owns(term) else 2
