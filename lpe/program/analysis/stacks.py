"""Finds the arguments that are stacks: lists of which a recursion sees only the top.

    solve([]).
    solve([G|Gs]) :- rule(G, Body), append(Body, Gs, Next), solve(Next).

Unless the list is empty, every way to success halts, or ends in a last call that gets `Gs` back
under any number of new cells. Nothing else looks at `Gs`. Helpers such as `append/3` may push, and
the last calls may pass through other predicates, as between `eval/3` and `continue/3`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lpe.program.control import arms
from lpe.program.database import Database
from lpe.program.reachability import Reach
from lpe.program.rules import Rule
from lpe.syntax.singletons import occurrences
from lpe.terms import (
    CONS,
    FAIL,
    NIL,
    CallableTerm,
    Indicator,
    Struct,
    Term,
    Var,
    conjuncts,
    indicator,
    list_items,
    symbol,
    variables,
)

MOST_HELPERS = 200
"""The calls of helpers that are looked into, for one stack."""


class StackUse(NamedTuple):
    """A rule that may run with cells on the stack, and the last calls that pass the stack on."""

    rule: Rule
    calls: list[Struct]


class Stack(NamedTuple):
    """`popper` is the one predicate that sees the empty stack. `places` has the argument in each
    predicate that a last call gives it to. `steps` has their rules, callers first.

    With a `cue`, the popper looks at the stack only if that argument has that outermost symbol:

    solve(true, []).   solve(true, [G|Gs]) :- solve(G, Gs).   solve((A, B), Gs) :- solve(A, [B|Gs]).
    """

    popper: Indicator
    places: dict[Indicator, int]
    steps: list[StackUse]
    helpers: set[Indicator]
    cue: tuple[int, Term] | None
    halts: bool = False
    """Whether the recursion may end, as at a machine's `halt`, whatever is left on the stack."""


def find_stack(database: Database, key: Indicator, place: int) -> Stack | None:
    """None unless the argument is a stack, and one that may grow."""
    for cue in (*_cues(database, key, place), None):
        finder = _Finder(database, Stack(key, {key: place}, [], {("=", 2)}, cue))
        with suppress(_Exposed):
            finder.follow()
            if not finder.pushes or finder.restarts():
                return None
            return finder.stack._replace(halts=finder.halts)
    return None


def _cues(database: Database, key: Indicator, place: int) -> Iterator[tuple[int, Term]]:
    procedure = database.procedure(key)
    rules = procedure.rules if procedure else []
    looking = [rule for rule in rules if rule.symbols[place] is not None]
    for at in range(key[1]) if 0 < len(looking) < len(rules) else ():
        symbols = {rule.symbols[at] for rule in looking}
        if at != place and len(symbols) == 1 and None not in symbols:
            yield at, looking[0].head.args[at]


class _Exposed(Exception):
    """The cells below the top may be looked at."""


_PLAIN, _MIXED = -1, -2
_Roles = dict[Var, int]
"""For each variable met so far: the cells that it is sure to have above the hidden rest of the
stack; or `_PLAIN`, for other data; or `_MIXED`, if that depends on the branch taken."""
_Shape = tuple[Hashable, tuple["_Shape", ...]] | None
"""The compound terms that a call has around its stack, as in `rule(G, Body-Rest)`."""


class _Finder:
    """A method that gives roles gives None for code that fails, or has passed the stack on."""

    def __init__(self, database: Database, stack: Stack) -> None:
        self.database, self.stack = database, stack
        self.pushes = self.halts = False
        self._may_pop = False
        self._last_goals: list[Term] = []
        """Those that do not get the stack."""
        self._members = [stack.popper]
        self._trusted: list[Hashable] = []
        """The uses of helpers that are harmless, or are being looked into."""
        self._fuel = MOST_HELPERS

    def follow(self) -> None:
        for key in self._members:
            place = self.stack.places[key]
            for rule in self._rules(key):
                blind = self.stack.cue is not None and rule.symbols[place] is None
                cells = int(key == self.stack.popper and not blind)
                roles = _with_plain({}, *rule.head.args[:place], *rule.head.args[place + 1 :])
                if (entered := _matched(rule.head.args[place], cells, roles)) is not None:
                    self.stack.steps.append(StackUse(rule, []))
                    self._may_pop |= rule.symbols[place] is not None
                    self._body(rule.body, entered, last=True)
            if not self._may_pop:  # Each link of a long chain that passes it on would be followed.
                raise _Exposed

    def restarts(self) -> bool:
        """Whether it may drop its stack and go on with another. That frees the cells, but it would
        not free the frames that stand for them."""
        return self.stack.popper in Reach(self.database, self._last_goals).predicates

    def _rules(self, key: Indicator) -> list[Rule]:
        procedure, found = self.database.procedure(key), self.database.definition(key)
        if procedure is None or (found and found.modes) or procedure.rules[0].clause.guard:
            raise _Exposed
        return procedure.rules

    def _body(self, body: Term, roles: _Roles | None, last: bool) -> _Roles | None:
        """If it is `last` in a rule of the recursion, it passes the stack on or halts."""
        goals = conjuncts(body)
        for at, goal in enumerate(goals, 1):
            if roles is not None:
                roles = self._goal(goal, roles, last and at == len(goals))
        self.halts |= last and roles is not None
        return None if last else roles

    def _goal(self, goal: Term, roles: _Roles, last: bool) -> _Roles | None:
        assert isinstance(goal, CallableTerm)
        if both := arms(goal):
            ends = []
            for guard, body, _ in both:
                entered = roles if guard is None else self._body(guard, roles, False)
                ends.append(self._body(body, entered, last))
            return _joined(*ends)
        if not _mentions(goal, roles):
            builtin = self.database.builtin(indicator(goal))
            self._last_goals += [goal] if last and builtin is None else []
            dead = goal is FAIL or (builtin is not None and not builtin.succeeds)
            return None if dead else _with_plain(roles, goal)
        assert type(goal) is Struct
        shape = _shape(goal, roles) if not last else (symbol(goal), (None,) * len(goal.args))
        parts = list(_parts(goal, shape))
        place, *others = [at for at, part in enumerate(parts) if part and _mentions(part, roles)]
        if others:
            raise _Exposed
        cells, roles = _cells(parts[place] or NIL, roles)
        self._may_pop |= not last
        if indicator(goal) == ("=", 2) and len(parts) == 2 and place < 2:
            self.pushes |= cells > 1
            return _matched(goal.args[1 - place], cells, roles)
        if goal.name in ("==", "\\==", "\\=") and NIL in goal.args and len(parts) == 2 and cells:
            return None if goal.name == "==" else roles
        if last:
            self._pass_on(goal, place, cells)
            return None
        return self._helper(goal, shape, place, cells, roles)

    def _pass_on(self, goal: Struct, place: int, cells: int) -> None:
        key, stack = indicator(goal), self.stack
        if key not in stack.places:
            self._members.append(key)
        if stack.places.setdefault(key, place) != place or not self.database.is_users(key):
            raise _Exposed
        stack.steps[-1].calls.append(goal)
        self.pushes |= cells > (key == stack.popper and stack.cue is None)

    def _helper(self, goal: Struct, shape: _Shape, place: int, cells: int, roles: _Roles) -> _Roles:
        """It may give a stack back, in a variable that is new."""
        parts, found = list(_parts(goal, shape)), list(occurrences(goal))
        new = [(at, p) for at, p in enumerate(parts) if type(p) is Var and found.count(p) == 1]
        for result, var in [*(pair for pair in new if pair[1] not in roles), (None, None)]:
            if self._is_harmless(indicator(goal), shape, place, min(cells, 1), result):
                self.stack.helpers.add(indicator(goal))
                self.pushes |= var is not None
                return _with_plain(roles | ({var: 0} if var else {}), goal)
        raise _Exposed

    def _is_harmless(
        self, key: Indicator, shape: _Shape, place: int, cells: int, result: int | None
    ) -> bool:
        use, count = (key, shape, place, cells, result), len(self._trusted)
        if use in self._trusted:
            return True
        self._trusted.append(use)
        self._fuel -= 1
        try:
            if self._fuel < 0:
                raise _Exposed
            for rule in self._rules(key):
                parts = [part for part in _parts(rule.head, shape) if part]
                if None in _parts(rule.head, shape):
                    continue
                others = (part for at, part in enumerate(parts) if at not in (place, result))
                roles = _matched(parts[place], cells, _with_plain({}, *others))
                roles = self._body(rule.body, roles, False)
                if roles is not None and result is not None:
                    _cells(parts[result], roles)
        except _Exposed:
            del self._trusted[count:]
            return False
        return True


def _mentions(term: Term, roles: _Roles) -> bool:
    return any(roles.get(var, _PLAIN) != _PLAIN for var in variables(term))


def _with_plain(roles: _Roles, *terms: Term) -> _Roles:
    return dict.fromkeys(variables(*terms), _PLAIN) | roles


def _cells(term: Term, roles: _Roles) -> tuple[int, _Roles]:
    """Of a term that must be a stack."""
    items, tail = list_items(term)
    if type(tail) is not Var or roles.get(tail, _PLAIN) < 0:
        raise _Exposed
    if any(_mentions(item, roles) for item in items):
        raise _Exposed
    return len(items) + roles[tail], _with_plain(roles, *items)


def _matched(pattern: Term, cells: int, roles: _Roles) -> _Roles | None:
    """After a stack with so many cells has been unified with the pattern."""
    items, tail = list_items(pattern)
    if type(tail) is not Var and len(items) < cells:
        return None
    roles = _with_plain(roles, *items)
    if type(tail) is not Var or tail in roles or len(items) > cells or _mentions(pattern, roles):
        raise _Exposed
    return roles | {tail: cells - len(items)}


def _joined(one: _Roles | None, other: _Roles | None) -> _Roles | None:
    if one is None or other is None:
        return other if one is None else one
    pairs = {var: (one.get(var, _PLAIN), other.get(var, _PLAIN)) for var in one | other}
    return {v: min(a, b) if (a < 0) == (b < 0) else _MIXED for v, (a, b) in pairs.items()}


def _shape(term: Term, roles: _Roles) -> _Shape:
    if type(term) is not Struct or term.name == CONS or not _mentions(term, roles):
        return None
    return symbol(term), tuple(_shape(arg, roles) for arg in term.args)


def _parts(term: Term, shape: _Shape) -> Iterator[Term | None]:
    """The term's parts at the leaves of the shape. None where it has another symbol."""
    if shape is None:
        yield term
    elif type(term) is Var:
        raise _Exposed
    elif type(term) is Struct and symbol(term) == shape[0]:
        for arg, inner in zip(term.args, shape[1], strict=True):
            yield from _parts(arg, inner)
    else:
        yield None
