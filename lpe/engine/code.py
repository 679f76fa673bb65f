"""Residual code: a list of goals, in which every binding is an explicit `=`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lpe.program.control import confine_cuts, if_then_else
from lpe.terms import FAIL, Atom, CallableTerm, Struct, Term, Var, arguments, conjuncts, subterms

VERSION = "\0version "
"""Starts the name of a call to a specialised version, until the versions are given names."""
SHARING_FROM, SMALLEST_SHARED = 200, 6
"""The symbols from which a goal's shared subterms get names, and those that one must exceed."""


class If(NamedTuple):
    """If-then-else, and so negation and `once/1`. `soft` is `*->`. The condition has no cut."""

    condition: Code
    then: Code
    otherwise: Code
    soft: bool = False


class Or(NamedTuple):
    """`indexed` is false if the original is known to leave a choice point here in every call."""

    branches: list[Code]
    indexed: bool = True


class Meta(NamedTuple):
    """A built-in such as `findall/3`, with code in place of its goal arguments. `bagof/3` and
    `setof/3` have two more, which list the bound and the free variables of their goal."""

    name: str
    args: list[Term | Code]


Instruction = Atom | Struct | If | Or | Meta
Code = list[Instruction]


def equation(left: Term, right: Term) -> Struct:
    return Struct("=", (left, right))


def blocks(instruction: Instruction) -> list[Code]:
    """The code directly inside an instruction."""
    if type(instruction) is If:
        return [instruction.condition, instruction.then, instruction.otherwise]
    if type(instruction) is Or:
        return instruction.branches
    if type(instruction) is Meta:
        return [arg for arg in instruction.args if isinstance(arg, list)]
    return []


def goals_in(code: Code) -> Iterator[CallableTerm]:
    """Every goal, however deep. A `Meta` gives one with its data arguments."""
    stack = code[::-1]
    while stack:
        instruction = stack.pop()
        if type(instruction) is Struct or type(instruction) is Atom:
            yield instruction
            continue
        if type(instruction) is Meta:
            data = [Atom("true") if isinstance(a, list) else a for a in instruction.args]
            yield Struct(instruction.name, tuple(data))
        for block in reversed(blocks(instruction)):
            stack += block[::-1]


def spelled_out(goal: CallableTerm) -> Code:
    """The goal, after equations that name its shared subterms if it is far larger as a tree.

    p(f(g(a, b), g(a, b)))          Shared = g(a, b), p(f(Shared, Shared))
    """
    if goal.size < SHARING_FROM:
        return [goal]
    compounds = [term for term in subterms(goal) if type(term) is Struct]
    if goal.size < 3 * sum(len(term.args) for term in compounds):
        return [goal]
    parents = Counter(id(arg) for term in compounds for arg in term.args)
    written: dict[int, Term] = {}
    code: Code = []
    for term in sorted(compounds, key=lambda term: term.size):
        shell = Struct(term.name, tuple([written.get(id(arg), arg) for arg in term.args]))
        written[id(term)] = (
            Var("Shared") if parents[id(term)] > 1 and shell.size > SMALLEST_SHARED else shell
        )
        if written[id(term)] is not shell:
            code.append(equation(written[id(term)], shell))
    return [*code, shell]


def code_of(body: Term) -> Code:
    """A body as code, unchanged."""
    code: Code = []
    for goal in conjuncts(body):
        if (parts := if_then_else(goal)) is not None:
            code.append(
                If(code_of(confine_cuts(parts[0])), code_of(parts[1]), code_of(parts[2]), parts[3])
            )
        elif (sides := arguments(goal, ";", 2)) is not None:
            code.append(Or([code_of(side) for side in sides]))
        elif (negated := arguments(goal, "\\+", 1)) is not None:
            code.append(If(code_of(confine_cuts(negated[0])), [FAIL], []))
        else:
            assert isinstance(goal, Atom | Struct)
            code += spelled_out(goal)
    return code
