"""Which terms can flow into a goal that changes them in place.

This is Steensgaard's points-to analysis (POPL, 1996), which suits Prolog since it only unifies.
Each variable and each compound term of the text has a cell, and two places share a cell if one term
may ever stand in both. In

    price(Xs, N) :- C = count(0), run([add(1)], Xs, C), arg(1, C, N).

`count(0)` comes to share a cell with the second argument of `nb_setarg/3`, and `[add(1)]` does not.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from lpe.program import builtins
from lpe.program.builtins import Builtin
from lpe.program.calls import goals_of, is_known, modes_in
from lpe.program.clauses import Clause
from lpe.program.control import subgoals
from lpe.program.database import Database
from lpe.program.hazards import printing_mutates, reach_of_goals
from lpe.program.lists import item_and_list, walk_of
from lpe.program.opacity import OPEN, UNSEEN, Opaque
from lpe.program.reachability import Reach, is_unseen_setter
from lpe.syntax.reserved import split_name
from lpe.terms import CONS, CallableTerm, Indicator, Struct, Term, Var, indicator, variables

_ASSIGN = {"setarg", "nb_setarg", "nb_linkarg", "b_set_dict", "nb_set_dict", "nb_link_dict"}
_GLOBAL = {"b_setval", "nb_setval", "nb_linkval", "b_getval", "nb_getval", "nb_current"}
_SHARE_NOTHING = {("is", 2), ("functor", 3), ("length", 2), ("format", 2), ("format", 3)}
Field = tuple[str, int, int]
"""A name, an arity, and the place of an argument."""
ANY: Field = ("", 0, 0)
"""The field of a cell whose arguments are not told apart."""


class Region:
    def __init__(self) -> None:
        self.parent = self
        self.fields: dict[Field, Region] = {}
        self.mutable = False

    @property
    def root(self) -> Region:
        while self.parent is not self:
            self.parent, self = self.parent.parent, self.parent
        return self


class Flow:
    """`opened` says that a goal which is built at run time may call any of the predicates. The
    variables that are `apart` stand for ground terms, and not for what a caller passes."""

    also: Flow | None = None
    """Another analysis of the same text, whose mutable terms count too."""

    def __init__(
        self, database: Database, goals: Sequence[Term], opened: bool, apart: Collection[Var] = ()
    ) -> None:
        self.database = database
        self._opened = opened
        given = [var for var in variables(*goals) if var not in apart]
        self._start(goals, given)
        if self._calls_unknown:
            self._add_unknown_callees(goals)
        if self._calls_unknown and self._outside.root.mutable:
            # All that an unknown goal gets is mutable, then, and the goal stays a call of the
            # original. What it passes to a predicate need not count against the other calls.
            callees = list(self.parameters)
            self._start(goals, given)
            self._join(self._outside, self._globals)
            self._outside.root.mutable = True
            for key in callees:
                self._enter(key)
            self._settle()

    def _start(self, goals: Sequence[Term], given: list[Var]) -> None:
        self.parameters: dict[Indicator, list[Region]] = {}
        """Of each predicate that the goals reach."""
        self._cells: dict[int, tuple[Term, Region]] = {}
        self._involved: dict[Region, bool] = {}
        self._pending: list[Term] = list(goals)
        # What the caller passes may be aliased in any way, as may what unknown goals get.
        self._outside, self._globals = self._blend(given), self._blend([])
        self._calls_unknown = False
        self._settle()

    def clauses(self, key: Indicator) -> list[Clause]:
        return self.database.clauses(key) or []

    def region(self, term: Term) -> Region:
        return self._cell(term)

    def is_mutable(self, term: Term) -> bool:
        return self._cell(term).mutable or bool(self.also and self.also.is_mutable(term))

    def mutable_forms(self) -> set[Indicator]:
        """Those of the terms that it has met or been asked about."""
        terms = [term for term, _ in self._cells.values() if type(term) is Struct]
        return {indicator(term) for term in terms if self.is_mutable(term)}

    def is_involved(self, term: Term | Region) -> bool:
        """Whether it may hold a mutable term, at any depth."""
        if self.also and not isinstance(term, Region) and self.also.is_involved(term):
            return True
        start = term.root if isinstance(term, Region) else self._cell(term)
        if start not in self._involved:
            seen, pending = {start}, [start]
            for cell in pending:
                below = {field.root for field in cell.fields.values()} - seen
                seen |= below
                pending += below
            self._involved[start] = any(cell.mutable for cell in pending)
            if not self._involved[start]:
                self._involved |= dict.fromkeys(pending, False)
        return self._involved[start]

    def passes_mutable(self, goal: CallableTerm) -> bool:
        """Whether this or any other call of its predicate may get or give a mutable term."""
        places = goal, *self.parameters.get(indicator(goal), ())
        return any(map(self.is_involved, places)) or bool(
            self.also and self.also.passes_mutable(goal)
        )

    def _add_unknown_callees(self, goals: Sequence[Term]) -> None:
        reach = Reach(self.database, goals)
        reach.unknown = reach.unknown or goals[0]
        if self._opened:
            reach_of_goals(reach, ())
        reach.add_named()
        functors = reach.functors()
        names = {split_name(name)[1] for name, _ in functors}
        for key in reach.predicates:
            if self._opened or split_name(key[0])[1] in names:
                for cell in self._enter(key):
                    self._join(cell, self._outside)
        self._settle()
        for name, arity in functors:
            known = (builtins.lookup((name, arity + extra)) for extra in range(4))
            if name not in ("shift", "term_size") and any(
                b and b.hazard == "mutation" for b in known
            ):
                self._outside.root.mutable = True

    def _settle(self) -> None:
        while self._pending:
            for goal in subgoals(self.database.link(self._pending.pop())):
                self._goal(goal)

    def _enter(self, key: Indicator) -> list[Region]:
        if key not in self.parameters:
            cells = self.parameters[key] = [Region() for _ in range(key[1])]
            for clause in self.clauses(key):
                for cell, arg in zip(cells, clause.head.args, strict=True):
                    self._join(cell, self._cell(arg))
                self._pending += [part for part in (clause.guard, clause.body) if part]
        return self.parameters[key]

    def _goal(self, goal: Term) -> None:
        database = self.database
        if not isinstance(goal, CallableTerm) or indicator(goal) == (":", 2):
            return self._unknown([goal])
        key, found = indicator(goal), database.definition(indicator(goal))
        name = split_name(goal.name)[1].removeprefix(builtins.RESERVED)
        if found and not database.is_library(key):
            if found.origin != "library" or not found.exported or not database.opacity(key):
                for cell, arg in zip(self._enter(key), goal.args, strict=True):
                    self._join(cell, self._cell(arg))
                if found.opaque & (UNSEEN | OPEN if self._opened else UNSEEN):
                    self._unknown(goal.args)
                elif found.opaque:
                    self._blend(goal.args)
                return None
            mutates = bool(database.opacity(key) & Opaque.MUTATION) or self._printing_mutates
            return self._summary(goal, found.modes, mutates)
        builtin = builtins.lookup((name, key[1]))
        if builtin is None:
            self._unknown(goal.args)
            self._outside.root.mutable |= is_unseen_setter(database, key)
        elif key == ("=", 2):
            self._join(*map(self._cell, goal.args))
        elif name in _ASSIGN or (name, key[1]) == ("arg", 3):
            whole = self._cell(goal.args[1])
            self._join(self._field(whole, ANY), self._cell(goal.args[2]))
            whole.root.mutable |= name in _ASSIGN
        elif pair := item_and_list(goal, database):
            self._join(self._cell(pair[0]), self._element(pair[1]))
        elif name in _GLOBAL:
            self._blend(goal.args[1:], self._globals)
        elif builtins.calls_unknown(Struct(name, goal.args)) and name != ">>":
            self._unknown(goal.args)
        elif builtins.runs_hooks(Struct(name, goal.args)) and self._printing_mutates:
            self._summary(goal, builtin.meta, mutates=True)
        elif builtin.meta or builtin.hazard or shares_terms(key, builtin):
            self._summary(goal, builtin.meta, builtin.hazard == "mutation")
        return None

    @cached_property
    def _printing_mutates(self) -> bool:
        return printing_mutates(self.database)

    def _summary(
        self, goal: CallableTerm, modes: tuple[int | str | None, ...], mutates: bool
    ) -> None:
        """A predicate may do anything with its data, and hand any part of it to its goals."""
        if walk := walk_of(goal, self.database):
            given = [*map(self._element, walk.lists), *map(self._cell, walk.accumulator)]
            for var, cell in zip(walk.parameters, given, strict=True):
                self._join(self._cell(var), cell)
            if walk.accumulator:
                self._join(*given[-2:])
            return self._pending.append(walk.call)
        data = data_of(goal, modes)
        for inside, extra in goals_of(goal, modes):
            if not is_known(inside):
                self._unknown([inside, *data])
            elif goal.name == "call":  # Each argument goes to its own place.
                for var, arg in zip(extra, data, strict=True):
                    self._join(self._cell(var), self._cell(arg))
                self._pending.append(inside)
                return
            else:
                self._pending.append(inside)
                data += extra
        self._blend(data).mutable |= mutates

    def _unknown(self, terms: Iterable[Term]) -> None:
        self._calls_unknown = True
        self._blend(terms, self._outside)

    def _cell(self, term: Term) -> Region:
        if type(term) not in (Var, Struct):
            return Region()
        pending = [] if id(term) in self._cells else [term]
        self._cells.setdefault(id(term), (term, Region()))
        while pending:
            whole = pending.pop()
            for at, arg in enumerate(whole.args) if type(whole) is Struct else ():
                if type(arg) in (Var, Struct):
                    if id(arg) not in self._cells:
                        self._cells[id(arg)] = arg, Region()
                        pending.append(arg)
                    field = whole.name, len(whole.args), at  # type: ignore[attr-defined]
                    # In this order, asking about a new term leaves the roots of its parts alone.
                    self._join(
                        self._cells[id(arg)][1], self._field(self._cells[id(whole)][1], field)
                    )
        return self._cells[id(term)][1].root

    def _field(self, cell: Region, field: Field) -> Region:
        holder = Region()
        inner = holder.fields[field] = Region()
        self._join(cell, holder)
        return inner

    def _element(self, items: Term) -> Region:
        cells = self._cell(items)
        self._join(self._field(cells, (CONS, 2, 1)), cells)
        return self._field(cells, (CONS, 2, 0))

    def _blend(self, terms: Iterable[Term], cell: Region | None = None) -> Region:
        """One cell for the terms and all their parts."""
        if cell is None:
            cell = Region()
            cell.fields[ANY] = cell
        for term in terms:
            self._join(cell, self._cell(term))
        return cell.root

    def _join(self, one: Region, other: Region) -> None:
        pairs = [(one, other)]
        while pairs:
            kept, merged = (cell.root for cell in pairs.pop())
            if kept is merged:
                continue
            if len(kept.fields) < len(merged.fields):
                kept, merged = merged, kept
            merged.parent = kept
            kept.mutable |= merged.mutable
            for field, cell in merged.fields.items():
                pairs.append((kept.fields.setdefault(field, cell), cell))
            if (every := kept.fields.get(ANY)) is not None:
                pairs += [(every, cell) for cell in kept.fields.values()]
                kept.fields = {ANY: every}


def shares_terms(key: Indicator, builtin: Builtin) -> bool:
    """Whether it may bind one argument to a part of another."""
    return builtin.binds and key not in _SHARE_NOTHING


def data_of(goal: CallableTerm, modes: tuple[int | str | None, ...]) -> list[Term]:
    """The arguments that are not goals."""
    if goal.name == "call":
        return list(goal.args[1:])
    pairs = zip(goal.args, modes_in(goal, modes) or [None] * len(goal.args), strict=True)
    return [arg for arg, mode in pairs if mode in (None, ":")]
