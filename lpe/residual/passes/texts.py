"""Joins the known pieces of a text that is built at run time.

string_concat(S, a, T), string_concat(T, b, U)          string_concat(S, ab, U)
atomic_list_concat([<, p, >, X], A)                     atomic_list_concat(['<p>', X], A)
"""

from __future__ import annotations

from itertools import groupby

from lpe.engine.code import Code, goals_in
from lpe.program.builtins.text import name_of
from lpe.residual.known import Known
from lpe.residual.predicates import Residual
from lpe.residual.simplifier import Block, Simplifier, Successes
from lpe.terms import NIL, Atom, Int, String, Struct, Term, Var, arguments, list_items, make_list

_APPENDING = ("atom_concat", "string_concat")
_JOINING = ("atomic_list_concat", "atomics_to_string")


class Texts(Simplifier):
    shares = False

    def __init__(self, residual: Residual, successes: Successes) -> None:
        super().__init__(residual, successes)
        self._new: set[Term] = set()
        """The variables that were fresh at the last concatenation that they are the result of."""

    def applies_to(self, body: Code) -> bool:
        return any(goal.name in _APPENDING + _JOINING for goal in goals_in(body))

    def builtin(self, goal: Struct, known: Known, block: Block) -> bool:
        if goal.name in _JOINING and len(goal.args) == 2:
            goal = Struct(goal.name, (_joined(goal.args[0]), goal.args[1]))
        elif goal.name in _APPENDING and len(goal.args) == 3:
            result = goal.args[2]
            self._new.discard(result)
            if type(result) is Var and known.is_fresh(result) and result not in goal.args[:2]:
                goal = self._appended(goal, block)
                self._new.add(result)
        return super().builtin(goal, known, block)

    def _appended(self, goal: Struct, block: Block) -> Struct:
        """With the goal before it, which gives way. Both have a new result, so neither splits."""
        link, second, result = goal.args
        last = block.out[-1] if block.out else None
        earlier = arguments(last, goal.name, 3) if type(last) is Struct else None
        if not earlier or earlier[2] is not link or link not in self._new:
            return goal
        assert type(link) is Var
        if not (block.is_dead(link, []) and _is_known(earlier[1]) and _is_known(second)):
            return goal
        block.out.pop()
        return Struct(goal.name, (earlier[0], _text([earlier[1], second]), result))


def _joined(pieces: Term) -> Term:
    items, tail = list_items(pieces)
    joined: list[Term] = []
    for is_known, group in groupby(items, _is_known):
        run = list(group)
        joined += [_text(run)] if is_known and len(run) > 1 else run
    return make_list(joined, tail)


def _is_known(piece: Term) -> bool:
    return type(piece) in (Atom, String, Int) and piece is not NIL and name_of(piece) is not None


def _text(pieces: list[Term]) -> Atom:
    return Atom("".join(name_of(piece) or "" for piece in pieces))
