"""The one view of meta-arguments: which goal a closure, a grammar body or a `^` term stands for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from lpe.errors import LpeError
from lpe.program.builtins import lookup
from lpe.program.builtins.goals import existential
from lpe.program.control import is_callable, is_control, map_subgoals, subgoals
from lpe.program.loading.directives import unqualified
from lpe.program.modules import Modes
from lpe.syntax import translate_body
from lpe.terms import (
    NIL,
    Atom,
    CallableTerm,
    Struct,
    Term,
    Var,
    arguments,
    indicator,
    list_items,
    struct,
)

Mode = int | str | None


def within(module: str | Term, goal: Term) -> Struct:
    return Struct(":", (Atom(module) if isinstance(module, str) else module, goal))


def modes_in(goal: CallableTerm, declared: Modes) -> Modes:
    """A lambda's body is declared `:`, and gets the arguments that no parameter takes."""
    if goal.name != ">>" or len(goal.args) < 2 or not declared:
        return declared
    parameters, tail = list_items((arguments(goal.args[0], "/", 2) or goal.args[:1])[-1])
    spare = max(0, len(goal.args) - 2 - len(parameters)) if tail is NIL else ":"
    return (None, spare, *declared[2:])


def goal_of(arg: Term, mode: Mode) -> tuple[Term, list[Var]] | None:
    """The goal that a meta-argument comes to, and the arguments that it is given. The goal is a
    variable, perhaps in a module, if only run time will tell. None if it is no goal."""
    if mode == "^":
        return existential(arg)[1], []
    if mode is None or mode == ":":
        return None
    extra = [Var() for _ in range(2 if mode == "//" else int(mode))]
    if (pair := arguments(arg, ":", 2)) is not None:
        inside = goal_of(pair[1], mode)
        return inside and (within(pair[0], inside[0]), inside[1])
    if type(arg) is Var or not extra:
        return arg, extra
    if mode == "//":
        try:
            return translate_body(arg, *extra), extra
        except LpeError:
            return None
    if not is_callable(arg):
        return None
    assert isinstance(arg, CallableTerm)
    return Struct(arg.name, (*arg.args, *extra)), extra


def is_known(goal: Term) -> bool:
    """Whether its predicate and its module are to be seen."""
    plain = unqualified(goal, "")[0]
    return is_callable(plain) and arguments(plain, ":", 2) is None


def goals_of(goal: CallableTerm, declared: Modes) -> Iterator[tuple[Term, list[Var]]]:
    """Those that its meta-arguments stand for."""
    if goal.name == "call" and goal.args:
        inside = goal_of(goal.args[0], len(goal.args) - 1)
        yield from [inside] if inside else []
        return
    for arg, mode in zip(goal.args, modes_in(goal, declared), strict=False):
        if (inside := goal_of(arg, mode)) is not None:
            yield inside


def calls_in(
    bodies: Iterable[Term],
    modes: Callable[[CallableTerm], Modes],
    link: Callable[[Term], Term] = lambda body: body,
) -> Iterator[CallableTerm]:
    """Each goal of the bodies, and each known one that a meta-argument stands for. `link` is
    applied to a body, and to such a goal, before it is taken apart."""
    pending = list(bodies)
    while pending:
        for goal in subgoals(link(pending.pop())):
            if isinstance(goal, CallableTerm):
                yield goal
                pending += [body for body, _ in goals_of(goal, modes(goal)) if is_known(body)]


def builtin_modes(goal: CallableTerm) -> Modes:
    """By the table of built-ins alone, whatever a program defines."""
    builtin = lookup(indicator(goal))
    return builtin.meta if builtin else ()


def map_calls(
    body: Term, modes: Callable[[CallableTerm], Modes], change: Callable[[CallableTerm], Term]
) -> Term:
    """Changes each goal of a body, also in closures and inside `findall/3` and the like. A closure
    stays as it is unless `change` only renames its goal."""

    def visit(goal: Term) -> Term:
        if not isinstance(goal, CallableTerm):
            return goal
        if declared := modes_in(goal, modes(goal)):
            args = tuple(map(argument, goal.args, declared))
            same = all(new is old for new, old in zip(args, goal.args, strict=True))
            goal = goal if same else Struct(goal.name, args)
        return change(goal)

    def argument(arg: Term, mode: Mode) -> Term:
        if mode == "^" and (pair := arguments(arg, "^", 2)):
            return Struct("^", (pair[0], argument(pair[1], mode)))
        if mode in (0, "^"):
            return map_subgoals(arg, visit)
        return map_closure(arg, mode, visit) if isinstance(mode, int) else arg

    return map_subgoals(body, visit)


def map_closure(closure: Term, count: int, change: Callable[[Term], Term]) -> Term:
    """The closure for the changed goal, or the same closure if there is none."""
    inside = goal_of(closure, count)
    if inside is None or is_control(inside[0]):
        return closure
    goal, extra = change(inside[0]), tuple(inside[1])
    if type(goal) is not Struct or goal.args[-count:] != extra or goal is inside[0]:
        return closure
    return struct(goal.name, *goal.args[:-count])
