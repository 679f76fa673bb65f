"""Goals in words that fit a line: for the residual's comments, and for explanations."""

from __future__ import annotations

from lpe.program import library
from lpe.program.program import Program
from lpe.residual.predicates import Predicate
from lpe.syntax import shortened, write_term
from lpe.syntax.reserved import split_name
from lpe.terms import Atom, Indicator, Int, Struct, Term, conjoin

SYMBOLS = 40, 28, 20, 14, 10
"""How much of a goal to show: the first of these with which it fits the `WIDTH`."""
WIDTH = 85


def shown(term: Term, program: Program, symbols: int = SYMBOLS[0]) -> str:
    return write_term(shortened(term, symbols), program.syntax)


def shown_key(key: Indicator) -> str:
    """As in `csv:fields/4`."""
    module, _ = split_name(key[0])
    name = write_term(Struct("/", (Atom(library.plain_name(key[0])), Int(key[1]))))
    return f"{write_term(Atom(module))}:{name}" if module else name


def _in_one_line(term: Term, program: Program) -> str:
    for symbols in SYMBOLS:
        if len(text := shown(term, program, symbols)) <= WIDTH:
            break
    return text


def comment_on(predicate: Predicate, program: Program) -> str:
    if predicate.head is not None and not predicate.tabled:
        return f"The entry, for {_in_one_line(predicate.head, program)}"
    assert predicate.node is not None
    if predicate.fused:
        goals = conjoin(atom for node in predicate.fused if node for atom in node.atoms)
        return f"One loop for {_in_one_line(goals, program)}"
    goal = _in_one_line(conjoin(predicate.node.atoms), program)
    return f"Part of {goal}" if predicate.part else f"Stands for {goal}"
