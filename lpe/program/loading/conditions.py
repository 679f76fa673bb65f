"""Conditional compilation: `:- if`, `:- elif`, `:- else` and `:- endif`."""

from __future__ import annotations

from collections.abc import Callable

from lpe.program.builtins import home
from lpe.program.libraries import library_name
from lpe.program.loading.directives import directive, parse_indicator
from lpe.syntax import Position
from lpe.terms import Atom, Indicator, Struct, Term, indicator

CONDITIONALS = {("if", 1), ("elif", 1), ("else", 0), ("endif", 0)}

_CONSTANTS: dict[Term, bool] = {Atom("true"): True, Atom("fail"): False, Atom("false"): False}
_FLAGS: dict[Term, Term] = {Atom("dialect"): Atom("swi"), Atom("bounded"): Atom("false")}
_CORE_LIBRARIES = {"aggregate", "apply", "assoc", "clpfd", "error", "lists", "ordsets", "pairs"}
_MAX_SYMBOLS = 200  # Bounds the recursion.


def decide(goal: Term, is_defined: Callable[[Indicator], bool]) -> bool | None:
    """Whether the goal succeeds in every SWI-Prolog 9, or None if it must be run to know.

    Only goals that bind nothing and raise nothing are decided.
    """
    if type(goal) is not Struct or goal.size > _MAX_SYMBOLS:
        return _CONSTANTS.get(goal)
    key, args = indicator(goal), goal.args
    if key in ((",", 2), (";", 2), ("\\+", 1), ("catch", 3)):
        first = decide(args[0], is_defined)
        if first is None or goal.name == "catch":
            return first
        if goal.name == "\\+":
            return not first
        return decide(args[1], is_defined) if first == (goal.name == ",") else first
    if not goal.ground:
        return None
    if key in (("=", 2), ("==", 2), ("\\=", 2), ("\\==", 2)):
        return (args[0] == args[1]) != goal.name.startswith("\\")
    if key == ("current_prolog_flag", 2) and args[0] in _FLAGS:
        return _FLAGS[args[0]] is args[1]
    if key == ("current_predicate", 1) and (asked := parse_indicator(args[0])):
        return (is_defined(asked) and home(asked) is None) or None
    if key == ("exists_source", 1) and library_name(args[0]) in _CORE_LIBRARIES:
        return True
    return None


class _Conditional:
    def __init__(self, position: Position, settled: bool) -> None:
        self.position = position
        self.active = False  # The current branch may be loaded.
        self.settled = settled  # No later branch can be.
        self.kept = False  # Its `:- if` stays in the program.


class Conditions:
    """The open blocks of one file."""

    def __init__(self) -> None:
        self.blocks: list[_Conditional] = []
        self.undecided = 0

    @property
    def skipping(self) -> bool:
        return bool(self.blocks) and not self.blocks[-1].active

    def step(
        self, goal: Atom | Struct, position: Position, is_defined: Callable[[Indicator], bool]
    ) -> Term | None:
        """Obeys one of the `CONDITIONALS`, and gives the directive that stays in its place."""
        if goal.name == "if":
            self.blocks.append(_Conditional(position, settled=self.skipping))
        block = self.blocks[-1]
        if goal.name == "endif":
            self.blocks.pop()
            self.undecided -= block.kept
            return directive("endif") if block.kept else None
        holds = not block.settled and (not goal.args or decide(goal.args[0], is_defined))
        block.active = holds is not False
        if holds:
            block.settled = True
            return directive("else") if block.kept else None
        if holds is None:
            name = "elif" if block.kept else "if"
            self.undecided += not block.kept
            block.kept = True
            return directive(name, goal.args[0])
        return None
