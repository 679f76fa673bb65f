"""Makes a faulty case as small as it will go, by greedy steps that keep the kind of fault."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from benchmarks.differential.cases import STAGED, Case
from lpe.program.control import is_control
from lpe.residual.passes import PASSES
from lpe.syntax import read_term, write_term
from lpe.terms import TRUE, Atom, Struct, Term, Var, arguments, match, substitute, variables

Steps = Callable[[Case], Iterator[Case]]
A = Atom("a")


def shrink(case: Case, is_faulty: Callable[[Case], bool]) -> Case:
    """Passes are switched off last, so those that stay on are the ones that the fault needs."""
    for kinds in [(_settings, _clauses, _bodies, _goals, _arguments), (_passes,)] * 2:
        before = None
        while case != before:
            before = case
            for steps in kinds:
                case = _sweep(case, steps, is_faulty)
    return case


def _sweep(case: Case, steps: Steps, is_faulty: Callable[[Case], bool]) -> Case:
    """After a success it goes on from the same place, since the steps before it have failed."""
    tried, candidates = 0, list(steps(case))
    while tried < len(candidates):
        if candidates[tried] != case and is_faulty(candidates[tried]):
            case = candidates[tried]
            candidates = list(steps(case))
        else:
            tried += 1
    return case


def _settings(case: Case) -> Iterator[Case]:
    yield replace(case, budget=())
    yield replace(case, assume="")
    yield replace(case, fallback="")
    yield replace(case, plugin="")
    yield replace(case, control="default")
    if len(case.query) > 1:
        yield from (replace(case, query=(query,)) for query in case.query)
    if len(case.goal) > 1:
        yield from (replace(case, goal=(goal,)) for goal in case.goal)


def _passes(case: Case) -> Iterator[Case]:
    for name in PASSES:
        if name not in case.without and name != "dead" and case.control not in ("offline", *STAGED):
            yield replace(case, without=(*case.without, name))


def _with_lines(case: Case, lines: list[str]) -> Case:
    return replace(case, program="".join(f"{line}\n" for line in lines))


def _clauses(case: Case) -> Iterator[Case]:
    lines = case.program.splitlines()
    for name in dict.fromkeys(line[0] for line in lines):
        yield _with_lines(case, [line for line in lines if line[0] != name])
    for at in range(len(lines)):
        yield _with_lines(case, lines[:at] + lines[at + 1 :])


def _rewritten(case: Case, smaller: Callable[[Term], Iterator[Term]]) -> Iterator[Case]:
    lines = case.program.splitlines()
    for at, line in enumerate(lines):
        if not line.startswith(":-"):
            for clause in smaller(read_term(line)):
                yield _with_lines(case, [*lines[:at], f"{write_term(clause)} .", *lines[at + 1 :]])


def _bodies(case: Case) -> Iterator[Case]:
    def smaller(clause: Term) -> Iterator[Term]:
        if parts := arguments(clause, ":-", 2):
            yield parts[0]
        if type(clause) is Struct and clause.name in (":-", "=>"):
            yield from _at(clause, 1, _smaller_goals)

    return _rewritten(case, smaller)


def _smaller_goals(goal: Term) -> Iterator[Term]:
    if type(goal) is Struct and (
        is_control(goal) or goal.name in ("call", "once", "findall", "catch")
    ):
        yield from (arg for arg in goal.args if type(arg) is not Var)
        for at in range(len(goal.args)):
            yield from _at(goal, at, _smaller_goals)


def _arguments(case: Case) -> Iterator[Case]:
    def smaller(goal: Term) -> Iterator[Term]:
        if type(goal) is Struct:
            inner = smaller if is_control(goal) or goal.name in (":-", "=>", "-->") else _smaller
            for at in range(len(goal.args)):
                yield from _at(goal, at, inner)
            if is_control(goal):
                yield from _at(goal, 0, lambda part: iter([TRUE] * (part is not TRUE)))

    return _rewritten(case, smaller)


def _smaller(term: Term) -> Iterator[Term]:
    if type(term) is Struct:
        yield from (Var(), A, *term.args)
        for at in range(len(term.args)):
            yield from _at(term, at, _smaller)


def _at(term: Struct, at: int, smaller: Callable[[Term], Iterator[Term]]) -> Iterator[Term]:
    for arg in smaller(term.args[at]):
        yield Struct(term.name, (*term.args[:at], arg, *term.args[at + 1 :]))


def _goals(case: Case) -> Iterator[Case]:
    """Smaller goals with the query's values, and smaller values."""
    if len(case.goal) != 1 or len(case.query) != 1:
        return
    goal, query = read_term(case.goal[0]), read_term(case.query[0])
    if (values := match(goal, query)) is None or type(goal) is not Struct:
        return
    for at in range(len(goal.args)):
        for less in _at(goal, at, _smaller):
            yield replace(
                case, goal=(write_term(less),), query=(write_term(substitute(less, values)),)
            )
    for var in variables(goal):
        for value in _smaller(values[var]):
            yield replace(case, query=(write_term(substitute(goal, values | {var: value})),))
