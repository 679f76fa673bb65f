"""What a directive may do when it runs, as far as the names in the program tell."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from lpe.program.clauses import Clause, Directive
from lpe.terms import CallableTerm, Struct, Term, subterms


def names_in(term: Term) -> Iterator[str]:
    return (part.name for part in subterms(term) if isinstance(part, CallableTerm))


def names_reached(term: Term, named: Callable[[str], Iterable[Clause]]) -> set[str]:
    """Those in the term, in the clauses that are so `named`, and so on."""
    pending = list(found := set(names_in(term)))
    for name in pending:
        for clause in named(name):
            new = set(names_in(clause.term)) - found
            found |= new
            pending += new
    return found


def runs_in_place(item: Clause | Directive) -> bool:
    """Whether it is code that runs before the next term is read."""
    if isinstance(item, Clause) or not item.runs or item.goal is None:
        return False
    return not any(
        type(part) is Struct and part.name == "initialization" and "now" not in names_in(part)
        for part in subterms(item.goal)
    )
