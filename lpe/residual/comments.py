"""Goals in words that fit a line: for the residual's comments, and for explanations."""

from __future__ import annotations

from lpe.program import library
from lpe.program.builtins import RESERVED
from lpe.program.program import Program
from lpe.residual.predicates import Predicate
from lpe.syntax import write_term
from lpe.syntax.reserved import split_name
from lpe.terms import CONS, Atom, Indicator, Int, Struct, Term, conjoin


def shortened(term: Term, symbols: int = 40) -> Term:
    """The term with `...` for what lies beyond that many symbols, and library names as known."""
    if type(term) is not Struct:
        return Atom(_known(term.name)) if type(term) is Atom and "$" in term.name else term
    if symbols <= 1:
        return Atom("...")
    # Small arguments are shown whole, and the large ones share what is left.
    left, shares = symbols - 1, {}
    for done, at in enumerate(sorted(range(len(term.args)), key=lambda at: term.args[at].size)):
        shares[at] = min(term.args[at].size, max(1, left // (len(term.args) - done)))
        if term.name == CONS and at == 0:
            shares[at] = min(term.args[at].size, max(1, left * 3 // 4))
        left -= shares[at]
    args = tuple(shortened(arg, shares[at]) for at, arg in enumerate(term.args))
    return Struct(_known(term.name), args)


def _known(name: str) -> str:
    return library.plain_name(name) if name.startswith(RESERVED) else name


def shown(term: Term, program: Program, symbols: int = 40) -> str:
    return write_term(shortened(term, symbols), program.syntax)


def shown_key(key: Indicator) -> str:
    """As in `csv:fields/4`."""
    module, _ = split_name(key[0])
    name = write_term(Struct("/", (Atom(library.plain_name(key[0])), Int(key[1]))))
    return f"{write_term(Atom(module))}:{name}" if module else name


def _in_one_line(term: Term, program: Program) -> str:
    texts = (shown(term, program, symbols) for symbols in (40, 28, 20, 14))
    return next((text for text in texts if len(text) <= 85), None) or shown(term, program, 10)


def comment_on(predicate: Predicate, program: Program) -> str:
    if predicate.head is not None:
        return f"The entry, for {_in_one_line(predicate.head, program)}"
    assert predicate.node is not None
    goal = _in_one_line(conjoin(predicate.node.atoms), program)
    return f"Part of {goal}" if predicate.part else f"Stands for {goal}"
