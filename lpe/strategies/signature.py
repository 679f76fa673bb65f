"""The symbols that the program and the goal write. Any other was made while specialising."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property
from weakref import WeakKeyDictionary

from lpe.engine.record import Node
from lpe.program.clauses import Clause
from lpe.program.control import subgoals
from lpe.strategies.whistles import Selected
from lpe.terms import NIL, TRUE, Atom, Number, Struct, Term, make_list, subterms, symbol

MADE = Atom("$made")
"""Stands for a compound term whose functor is not in the signature."""


class Signature:
    """Lists and variables belong to every signature."""

    def __init__(self, root: Node) -> None:
        clauses = [item for item in root.run.program.items if isinstance(item, Clause)]
        self._atoms = (
            *root.atoms,
            *[t for c in clauses for t in (c.head, c.body, c.guard or TRUE)],
        )
        self.symbols = {None, *map(symbol, subterms(make_list([NIL, *self._atoms])))}
        self.names = {each for each in self.symbols if not isinstance(each, Number)}
        # The keys are addresses, so each entry keeps its term alive.
        self._hidden: dict[int, tuple[Term, Term]] = {}
        self._originals: dict[int, Term] = {}

    @cached_property
    def numbers(self) -> dict[Hashable, set[Hashable]]:
        """The numbers that are written in each argument of each predicate."""
        found: dict[Hashable, set[Hashable]] = defaultdict(set)
        for place, arg in placed_arguments(self._atoms):
            found[place].update(part for part in subterms(arg) if isinstance(part, Number))
        return found

    def hide(self, term: Term) -> Term:
        """The term with `MADE` for each compound part whose functor is new."""
        new = type(term) is Struct and symbol(term) not in self.symbols
        return MADE if new else self.hide_arguments(term)

    def hide_arguments(self, term: Term) -> Term:
        if type(term) is not Struct:
            return term
        if id(term) not in self._hidden:
            args = [self.hide(arg) for arg in term.args]
            changed = any(new is not old for new, old in zip(args, term.args, strict=True))
            hidden = Struct(term.name, tuple(args)) if changed else term
            self._hidden[id(term)], self._originals[id(hidden)] = (term, hidden), term
        return self._hidden[id(term)][1]

    def original(self, hidden: Term) -> Term:
        return self._originals.get(id(hidden), hidden)


def placed_arguments(atoms: Iterable[Term]) -> list[tuple[Hashable, Term]]:
    """Each argument of each call, with its predicate and position."""
    calls = [call for atom in atoms for call in subgoals(atom) if type(call) is Struct]
    return [((symbol(call), at), arg) for call in calls for at, arg in enumerate(call.args)]


_SIGNATURES: WeakKeyDictionary[Node, Signature] = WeakKeyDictionary()


def signature_of(goal: Selected) -> Signature:
    node = goal if isinstance(goal, Node) else goal.node
    if node not in _SIGNATURES:
        _SIGNATURES[node] = signature_of(node.parent) if node.parent else Signature(node)
    return _SIGNATURES[node]
