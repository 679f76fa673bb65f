"""Terms cut down to fit a line of a comment or a message."""

from __future__ import annotations

from lpe.syntax.reserved import public_part
from lpe.terms import CONS, Atom, Struct, Term


def shortened(term: Term, symbols: int = 40) -> Term:
    """The term with `...` for what lies beyond that many symbols, and library names as known."""
    if type(term) is not Struct:
        return Atom(public_part(term.name)) if type(term) is Atom and "$" in term.name else term
    if symbols <= 1:
        return Atom("...")
    # Small arguments are shown whole, and the large ones share what is left.
    left, shares = symbols - 1, {}
    for done, at in enumerate(sorted(range(len(term.args)), key=lambda at: term.args[at].size)):
        shares[at] = min(term.args[at].size, max(1, left // (len(term.args) - done)))
        if term.name == CONS and at == 0 and term.size > symbols:
            shares[at] = min(term.args[at].size, max(1, left * 3 // 4))
        left -= shares[at]
    args = tuple(shortened(arg, shares[at]) for at, arg in enumerate(term.args))
    return Struct(public_part(term.name), args)
